package mrlaunch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestVariablesThatDoubleOneAnotherStop(t *testing.T) {
	limittest.Cap(t)
	e, list := Environment{"V00": "x"}, ""
	for i := range 60 {
		list += fmt.Sprintf("V%02d=$V%02d$V%02d,", i+1, i, i)
	}
	e.AppendSetting(settings{}, "env", list, ":", nil)
	assert.Len(t, e["V20"], 1<<20)
	assert.Equal(t, "$V59$V59", e["V60"])
}

func FuzzSettings(f *testing.F) {
	f.Add("A=$B:x,B=$A,A=1")
	f.Add("-Xmx2g")
	f.Add("3 Gi")
	f.Fuzz(func(t *testing.T, text string) {
		e := Environment{}
		e.AppendSetting(settings{}, "env", text, ":", strings.ToLower)
		for name := range e {
			assert.Contains(t, text, name+"=")
		}
		_, _ = HeapMB(text), megabytes(text)
	})
}
