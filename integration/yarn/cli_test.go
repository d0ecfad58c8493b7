//go:build hadoop

package yarn

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// printsAlike runs one command line with the stock yarn and with bobbin's, and returns what both printed.
func (d *driver) printsAlike(stockArgs, ownArgs string) string {
	measured := regexp.MustCompile(`\d+ (MB|vcore)-seconds|PMem.*|Last-Health-Update : \w+ \d\d/\w+/\d\d [\d:]+|RemainingTime : \d+`)
	stock := d.Run(d.t, "yarn", strings.Fields(stockArgs)...)
	own := d.Run(d.t, "bobbin", strings.Fields("yarn "+ownArgs)...)
	assert.Equal(d.t, stock.Status, own.Status, "%s\n%s%s", stockArgs, stock.Stderr, own.Stderr)
	if !strings.Contains(stock.Stdout, "usage: ") {
		assert.Equal(d.t, steady(measured.ReplaceAllString(stock.Stdout, "")), steady(measured.ReplaceAllString(own.Stdout, "")), stockArgs)
	}
	return stock.Stdout
}

func TestStockAndOwnCommandListAlike(t *testing.T) {
	t.Parallel()
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		d := newDriver(t, c, conf.User())
		m := d.startMaster(func(s *yarnpb.Submission) { s.Type, s.Name = new("listed"), new("my job") })
		must(m.register("somehost:1/ui"))(d)
		must(m.allocate(&yarnpb.AllocateRequest{Progress: new(float32(0.125))}))(d)
		for _, args := range []string{"application -list -appTypes listed", "application -status " + m.id.String()} {
			assert.Regexp(t, `(?s)`+m.id.String()+`.*my job.*12\.5%`, d.printsAlike(args, args))
		}
	})
}
