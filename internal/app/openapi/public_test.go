package openapi_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/app/openapi"
)

// publicDocuments are those of real APIs, with their numbers of operations.
var publicDocuments = []struct {
	name       string
	operations int
}{
	{"alertmanager.yaml", 9}, {"petstore.yaml", 19}, {"twilio.json", 197},
	{"discord.json", 242}, {"keycloak.json", 401}, {"gitea.json", 467},
}

func publicDocument(tb testing.TB, name string) string {
	tb.Helper()
	file, err := os.Open(filepath.Join("../../../../shared/data/openapi", name+".gz"))
	if err != nil {
		tb.Skipf("the public documents are not beside the repository: %v", err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		tb.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Lookups are in force, so that every proposal is compiled too.
func TestPublicDocumentsImportButForUploads(t *testing.T) {
	t.Parallel()
	for _, d := range publicDocuments {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			result, err := openapi.Import(d.name, strings.NewReader(publicDocument(t, d.name)), openapi.Options{BaseURL: local.BaseURL, Lookups: true})
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Tools + len(result.LeftOut); got != d.operations {
				t.Errorf("%d operations are accounted for, want %d", got, d.operations)
			}
			for _, omission := range result.LeftOut {
				wantAll(t, omission.Reason, "file upload")
			}
		})
	}
}

// MB-from-OS is the process's high-water mark, so it includes the documents before.
func BenchmarkImport(b *testing.B) {
	for _, d := range publicDocuments {
		b.Run(d.name, func(b *testing.B) {
			document := publicDocument(b, d.name)
			for b.Loop() {
				result, err := openapi.Import(d.name, strings.NewReader(document), local)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(result.Tools), "tools")
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "MB-from-OS")
		})
	}
}
