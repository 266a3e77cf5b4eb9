package llm

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestNoCredentialFollowsARedirectToAnotherOrigin(t *testing.T) {
	tell := func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(`"` + r.Header.Get("Authorization") + r.Header.Get("X-Api-Key") + `"`))
	}
	other := httptest.NewServer(http.HandlerFunc(tell))
	defer other.Close()
	routes := http.NewServeMux()
	routes.HandleFunc("/tell", tell)
	routes.Handle("/here", http.RedirectHandler("/tell", http.StatusTemporaryRedirect))
	routes.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	own := httptest.NewServer(routes)
	defer own.Close()

	client := NewClient(own.URL, "one", nil)
	client.Headers = map[string]string{"x-api-key": "two"}
	var got string
	for path, want := range map[string]string{"/here": "Bearer onetwo", "/away": ""} {
		if err := client.PostJSON(t.Context(), path, "{}", &got); err != nil || got != want {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
	client.BodyHoldsKey = true
	if err := client.PostJSON(t.Context(), "/away", "{}", &got); err == nil {
		t.Error("a body with a key went to another origin")
	}
}
