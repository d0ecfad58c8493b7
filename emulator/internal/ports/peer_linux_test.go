package ports

import (
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPeerIsKnownOnlyWhileItHoldsTheConnection(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp4", listener.Addr().String())
	require.NoError(t, err)
	server, err := listener.Accept()
	require.NoError(t, err)
	defer server.Close()

	owner, err := socketOwner(client.LocalAddr().(*net.TCPAddr).AddrPort(), client.RemoteAddr().(*net.TCPAddr).AddrPort())
	require.NoError(t, err)
	assert.Equal(t, os.Geteuid(), owner)
	assert.NoError(t, checkPeer(server))
	assert.False(t, kernelIsBlind())

	require.NoError(t, client.Close())
	assert.ErrorIs(t, checkPeer(server), errNoOwner)
}
