package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADataNodeThatHangsUpIsNamedOnEachSystem(t *testing.T) {
	for _, cause := range []string{
		"write: connection reset by peer",
		"wsasend: An existing connection was forcibly closed by the remote host.",
		"wsarecv: An established connection was aborted by the software in your host machine.",
	} {
		findings := Text("log", "bobbin fs: tcp 127.0.0.1:50123->127.0.0.1:9866: "+cause)
		require.Len(t, findings, 1, cause)
		assert.Equal(t, dataNodeOutOfReach().ID, findings[0].ID)
	}
}
