package emulator_test

import (
	"bufio"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// listeningOn asks the kernel for the address of each socket on which this process listens.
func listeningOn(t *testing.T) (hosts []string) {
	entries, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if listens, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ACCEPTCONN); listens != 1 {
			continue
		}
		switch address, _ := unix.Getsockname(fd); address := address.(type) {
		case *unix.SockaddrInet4:
			hosts = append(hosts, netip.AddrFrom4(address.Addr).String())
		case *unix.SockaddrInet6:
			hosts = append(hosts, netip.AddrFrom16(address.Addr).String())
		}
	}
	return hosts
}

func TestEveryPortIsOnLoopbackOrWhereBindSays(t *testing.T) {
	for bind, want := range map[string]string{"": "127.0.0.1", "127.0.0.2": "127.0.0.2"} {
		c := emulator.StartT(t, emulator.Config{Bind: bind, HA: true, Nodes: 2, Stubs: []emulator.Stub{{Name: "flink"}}})
		submitFlink(t, c, ":").await(yarn.StateRunning)

		hosts := listeningOn(t)
		assert.Contains(t, hosts, want)
		assert.Subset(t, []string{want}, hosts)

		require.NoError(t, c.Close())
		assert.Empty(t, listeningOn(t))
	}
}

func TestAContainerRunsAsTheOSUserAndEndsWithClose(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Settings: map[string]string{"yarn.nodemanager.sleep-delay-before-sigkill.ms": "1"}})
	name := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, unix.Mkfifo(name, 0o600))
	rm, err := yarn.NewClient(c.Conf(), yarn.WithUser("nobody"))
	require.NoError(t, err)
	defer rm.Close()
	_, err = submitTo(t, rm, yarn.Submission{Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}, Master: yarn.LaunchContext{
		Commands: []string{"sh -c 'trap : TERM; sleep 60 & id -u; sleep 60' >" + name},
	}})
	require.NoError(t, err)
	pipe, err := os.Open(name)
	require.NoError(t, err)
	defer pipe.Close()
	user, err := bufio.NewReader(pipe).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintln(os.Geteuid()), user)

	require.NoError(t, c.Close())

	require.NoError(t, pipe.SetReadDeadline(time.Now().Add(10*time.Second)))
	_, err = pipe.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF, "a process of the container still holds the pipe")
}
