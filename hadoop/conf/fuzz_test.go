package conf

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzValues(f *testing.F) {
	for _, value := range []string{"-0x1F", "128m", "90s", "1e3f", " a, ,b", "${b}${env.A:-${a}}", "-Ddb.password='a b'"} {
		f.Add(value, "${a}x")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		c := FromMap(map[string]string{"a": a, "b": b})
		c.SetEnvironment(nil)
		r := c.Reader()
		_, _, _, _ = r.Int64("a", 0), r.Float("a", 0), r.Bytes("a", 0), r.Duration("a", 0)
		assert.NotContains(t, r.Strings("a"), "")
		c.Masked().Get("a")
		MaskText(a)
	})
}
