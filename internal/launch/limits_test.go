package launch

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestALaunchPastTheLimitsIsLeftToBash(t *testing.T) {
	limittest.Cap(t)
	for want, environment := range map[string]map[string]string{
		"variable B: it is longer than Linux allows": {"A": strings.Repeat("x", maxArgument/2), "B": "$A$A"},
		"a line of the script is longer":             {"A": strings.Repeat("x", 2*maxArgument)},
		"shell syntax":                               {"A": strings.Repeat("$(", 20_000)},
	} {
		c := container(t, masterCommand, "")
		c.Environment = environment
		assert.Contains(t, wellSetUp(Described()).Judge(c).Unjudged, want)
	}
}
