package llm

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const modelsPath = "/v1/models"

// A ListedModel is one entry of a server's list of models.
type ListedModel struct {
	ID      string
	OwnedBy string `json:"owned_by"`
	// The rest is not part of OpenAI's interface, and only some engines give it.
	Root        string
	Aliases     []string
	MaxModelLen int `json:"max_model_len"`
}

// Models lists what the server serves. If the request fails, the error is a *Failure.
//
// A version in the address can be a gateway's own, with the API in a /v1 beneath it.
// If the list is found only there, Base moves there.
func (c *Client) Models(ctx context.Context) ([]ListedModel, error) {
	models, err := c.modelsUnder(ctx, c.API())
	if FailureOf(err).Status != http.StatusNotFound || strings.HasSuffix(c.API(), "/v1") {
		return models, err
	}
	beneath := c.Base + "/v1"
	models, errBeneath := c.modelsUnder(ctx, beneath)
	if errBeneath != nil {
		return nil, err
	}
	c.Base = beneath
	return models, nil
}

func (c *Client) modelsUnder(ctx context.Context, api string) ([]ListedModel, error) {
	service := openai.NewModelService(c.sdkOptions()...)
	page, err := service.List(ctx, option.WithBaseURL(api+"/"), option.WithMiddleware(checkModelsPage))
	if err != nil {
		return nil, sdkError(ctx, err)
	}
	if page == nil { // the server wrote null
		return nil, nil
	}
	models := make([]ListedModel, len(page.Data))
	for i, model := range page.Data {
		if err := decodePage(modelsPath, []byte(model.RawJSON()), &models[i]); err != nil {
			return nil, err
		}
	}
	return models, nil
}

// checkModelsPage limits the page's size, and judges it by its text. The SDK goes by
// the Content-Type, which not every server sets, and takes most JSON for an empty list.
func checkModelsPage(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil {
		return nil, err
	}
	page, err := readPage(response)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(page), []byte("[")) { // Together gives the bare list
		page = fmt.Appendf(nil, `{"data":%s}`, page)
	}
	var list struct{ Data []struct{} }
	if err := decodePage(modelsPath, page, &list); err != nil {
		return nil, err
	}
	response.Header.Set("Content-Type", "application/json")
	response.Body = io.NopCloser(bytes.NewReader(page))
	return response, nil
}
