package hdfs

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/limit/limittest"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

func TestClientsThatStallOrSayTooMuchAreDropped(t *testing.T) {
	limittest.Cap(t)
	synctest.Test(t, func(t *testing.T) {
		h, header := withFile(t)
		write := func(id uint64) string {
			fresh := proto.CloneOf(header)
			fresh.Base.Block.Id = &id
			return string(request(opWriteBlock, &hdfspb.WriteBlockRequest{
				Header: fresh, Checksum: &hdfspb.Checksum{BytesPerChecksum: new(uint32(512))}, Stage: hdfspb.WriteStage_CREATE.Enum(),
			}))
		}
		read := string(request(opReadBlock, &hdfspb.ReadBlockRequest{Header: header}))
		for name, c := range map[string]struct {
			said  string
			reads bool
			kept  time.Duration
		}{
			"silent":             {"", true, time.Minute},
			"between operations": {read + "\x00", true, 4 * time.Second},
			"between packets":    {write(7), true, time.Minute},
			"not reading":        {read, false, 8 * time.Minute},
			"request of 1 GB":    {"\x00\x1c\x51\x80\x80\x80\x80\x04", true, 0},
			"packet of 1 GB":     {write(8) + "\x40\x00\x00\x00\x00\x00", true, 0},
		} {
			near, far := net.Pipe()
			go func() { _, _ = io.WriteString(near, c.said) }()
			if c.reads {
				go func() { _, _ = io.Copy(io.Discard, near) }()
			}
			start := time.Now()
			h.ServeTransfer(t.Context(), far)
			assert.Equal(t, c.kept, time.Since(start), name)
			far.Close()
		}
	})
}
