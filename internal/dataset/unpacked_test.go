package dataset

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"infercard/internal/badinput"
)

// repeatedText is a small Parquet file that holds one long text many times, in a row each or in one row's list.
func repeatedText(t *testing.T, size, times int, inOneRow bool) string {
	repetition := parquet.Repetitions.Required
	var definitions, repetitions []int16
	if inOneRow {
		repetition = parquet.Repetitions.Repeated
		definitions = slices.Repeat([]int16{1}, times)
		repetitions = slices.Clone(definitions)
		repetitions[0] = 0
	}
	column := schema.NewByteArrayNode("question", repetition, -1)
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{column}, -1))
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithDictionaryPageSizeLimit(1<<30),
		parquet.WithStats(false),
	)
	var out bytes.Buffer
	writer := file.NewParquetWriter(&out, root, file.WithWriterProps(properties))
	group, err := writer.AppendRowGroupChecked()
	if err != nil {
		t.Fatal(err)
	}
	chunk, err := group.NextColumn()
	if err != nil {
		t.Fatal(err)
	}
	values := slices.Repeat([]parquet.ByteArray{bytes.Repeat([]byte("x"), size)}, times)
	if _, err := chunk.(*file.ByteArrayColumnChunkWriter).WriteBatch(values, definitions, repetitions); err != nil {
		t.Fatal(err)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestParquetIsLimitedByWhatItUnpacksTo(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{repeatedText(t, 1<<20, 2100, false), "a.parquet: is too large: it unpacks to over 2 GiB"},
		{repeatedText(t, MaxLineBytes+1, 1, false), "a record unpacks to over 16 MiB"},
		{repeatedText(t, 1<<20, 17, true), "a record unpacks to over 16 MiB"},
	} {
		_, err := readAs(t, "a.parquet", c.content)
		if !badinput.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q in %v", c.want, err)
		}
	}
	rows, err := readAs(t, "a.parquet", repeatedText(t, 1000, 100, false))
	if err != nil || len(rows) != 100 {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}
