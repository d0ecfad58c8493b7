package fault

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestMatchesAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := rapid.StringMatching(`[ab*]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,6}`).Draw(t, "name")
		assert.Equal(t, regexp.MustCompile("^"+strings.ReplaceAll(pattern, "*", ".*")+"$").MatchString(name), Matches(pattern, name))
	})
}

func TestTheOldestFaultThatIsNotSpentStrikes(t *testing.T) {
	var set Set
	first, second := set.Add(Rule{Kind: Call, Subject: "create", Times: 1}), set.Add(Rule{Kind: Call})
	assert.Nil(t, set.Strike(DiskFull, "create"))
	assert.Same(t, first, set.Strike(Call, "/path", "create"))
	assert.Same(t, second, set.Strike(Call, "create"))
	set.Remove(second)
	assert.False(t, set.Holds(Call))
}
