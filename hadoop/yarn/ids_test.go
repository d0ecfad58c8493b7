package yarn_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

func ExampleParseContainerID() {
	id, _ := yarn.ParseContainerID("container_e17_1700000000000_0042_02_000003")
	fmt.Println(id.Attempt.Application)
	fmt.Println(id.Attempt)
	fmt.Println(id)
	// Output:
	// application_1700000000000_0042
	// appattempt_1700000000000_0042_000002
	// container_e17_1700000000000_0042_02_000003
}

func TestMalformedIDsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"nonsense":                  "Invalid ApplicationId prefix: nonsense",
		"application_1_x":           "Invalid ApplicationId: application_1_x",
		"application_1":             "Invalid ApplicationId: application_1",
		"application_1_2_3":         "Invalid ApplicationId: application_1_2_3",
		"application_1_99999999999": "Invalid ApplicationId: application_1_99999999999",
	} {
		_, err := yarn.ParseApplicationID(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseContainerID(f *testing.F) {
	f.Add("container_1_0001_01_000001")
	f.Add("container_e03_1700000000000_12345_100_1234567")
	f.Fuzz(func(t *testing.T, text string) {
		id, err := yarn.ParseContainerID(text)
		if err != nil {
			return
		}
		again, err := yarn.ParseContainerID(id.String())
		require.NoError(t, err)
		assert.Equal(t, id, again)
	})
}
