package ports

import (
	"net"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPortClosesAndOpensWhileAChildHasItsSocket(t *testing.T) {
	set := serve(t, false)
	inherited, err := set.byEndpoint[web].listener.(*net.TCPListener).File()
	require.NoError(t, err)
	defer inherited.Close()

	require.NoError(t, set.SetOpen(web, false))
	_, err = net.Dial("tcp", set.Advertised(web).String())
	assert.ErrorIs(t, err, syscall.ECONNREFUSED)

	require.NoError(t, set.SetOpen(web, true))
	_, body := get(t, set, "localhost", "")
	assert.Equal(t, "web", body)
}
