package conf

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestFilesPastTheLimitsAreRefused(t *testing.T) {
	limittest.Cap(t)
	chain := map[string]string{"core-site.xml": `<include href="0"/>`}
	for i := range maxIncludeChain + 1 {
		chain[fmt.Sprint(i)] = fmt.Sprintf(`<include href="%d"/>`, i+1)
	}
	dir := folder(t, chain)
	_, err := Load(dir)
	assert.ErrorContains(t, err, "includes are nested more than 32 deep")

	limittest.Grow(t, filepath.Join(dir, "core-site.xml"), maxBytes+1)
	_, err = Load(dir)
	assert.ErrorContains(t, err, "core-site.xml is larger than the limit of 64 MB")

	bomb := `<!DOCTYPE c [<!ENTITY e "` + strings.Repeat("x", 10_000) + `">]><c>` + strings.Repeat("&\x1b(Be;", 10_000) + "</c>" // the escape decodes to nothing
	for want, text := range map[string]string{
		"nested more than 1000":   "<c><fallback>" + strings.Repeat("<a>", 2000),
		"more than 1000 entities": "<!DOCTYPE c [" + strings.Repeat(`<!ENTITY e "">`, 1001) + "]><c/>",
		"limit of 64 MB":          `<?xml version="1.0" encoding="iso-2022-jp"?>` + bomb,
	} {
		assert.ErrorContains(t, New().AddXML("job.xml", []byte(text)), want)
	}
}
