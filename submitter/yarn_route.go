package submitter

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/patience"
	"github.com/bobbin/bobbin/internal/token"
)

const (
	masterProtocol  = "org.apache.hadoop.mapreduce.v2.api.MRClientProtocolPB"
	historyProtocol = "org.apache.hadoop.mapreduce.v2.api.HSClientProtocolPB"
	historyKey      = "mapreduce.jobhistory.address"
	historyPort     = "10020"

	// connectTimeout is short because masters often sit behind a firewall, and the ResourceManager can stand in.
	connectTimeout = 3 * time.Second
	// masterTimeout is short so that a master that hangs, which is when users kill a job, does not hold up the kill.
	masterTimeout = 10 * time.Second
)

// errNoMaster says that only the ResourceManager knows the job: its master has not registered, or did not end well.
var errNoMaster = errors.New("the job has no master to ask")

// server is a job's master or the history server, over RPC or through REST.
type server interface {
	Call(ctx context.Context, method string, request, response proto.Message) error
	Close() error
}

// yarnRun is a job on YARN. It sends each question to whoever can answer it now (ClientServiceDelegate).
type yarnRun struct {
	*Client
	settings    *conf.Conf
	id          mapreduce.JobID
	application yarn.ApplicationID

	maps, reduces int // known only to the client that submitted the job

	mu         sync.Mutex // never held during a call, or a silent master would hold up a kill
	lastReport yarn.ApplicationReport
	server     server // the master or the history server that answered last
	holders    int
}

func (y *yarnRun) ended() <-chan struct{} { return nil }

func (y *yarnRun) hold() (release func()) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.holders++
	return func() {
		y.mu.Lock()
		defer y.mu.Unlock()
		if y.holders--; y.holders == 0 && y.server != nil {
			y.server.Close()
			y.server = nil
		}
	}
}

func (y *yarnRun) known() server {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.server
}

// keep makes a server that has answered the one to ask next, unless a concurrent call has found one.
func (y *yarnRun) keep(s server) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.server == nil {
		y.server = s
	} else {
		s.Close()
	}
}

// drop closes a server that has failed. Other calls that wait for it then look for one of their own.
func (y *yarnRun) drop(s server) {
	s.Close()
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.server == s {
		y.server = nil
	}
}

// call asks the job's master or the history server. If that fails while the ResourceManager knows the job, it also
// returns the application's latest report.
func (y *yarnRun) call(ctx context.Context, method string, request, response proto.Message) (*yarn.ApplicationReport, error) {
	defer y.hold()()
	if s := y.known(); s != nil {
		if s.Call(ctx, method, request, response) == nil {
			return nil, nil
		}
		y.drop(s)
	}
	// A master can end between the report and the call. The second report then points to the history server.
	for again := true; ; again = false {
		report, err := y.report(ctx)
		if err != nil {
			return nil, err
		}
		s, err := y.serverFor(report)
		if err != nil {
			return report, err
		}
		if err = s.Call(ctx, method, request, response); err == nil {
			y.keep(s)
			return report, nil
		}
		s.Close()
		_, refused := errors.AsType[*exception.Error](err)
		refused = refused && (!y.overHTTP || errors.Is(err, errors.ErrUnsupported)) // the proxy's own errors look like refusals
		switch {
		case report == nil && !refused && ctx.Err() == nil:
			//nolint:errorlint // Wait would take it for a ResourceManager that is away, and wait for that
			return nil, fmt.Errorf("the ResourceManager does not know %s, and the history server did not tell: %v", y.id, err)
		case refused || !again || report == nil || report.State.Ended():
			return report, err
		}
	}
}

// report is nil if the ResourceManager does not know the job.
func (y *yarnRun) report(ctx context.Context) (*yarn.ApplicationReport, error) {
	report, err := y.rm.Report(ctx, y.application)
	if yarn.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	y.lastReport = report
	return &report, nil
}

func (y *yarnRun) serverFor(report *yarn.ApplicationReport) (server, error) {
	switch {
	case report == nil || report.State == yarn.StateFinished:
		return y.history()
	case report.State == yarn.StateRunning && y.overHTTP:
		return y.masterOverREST()
	case report.State != yarn.StateRunning || report.RPCPort <= 0 || y.settings.Reader().Bool("mapreduce.job.am-access-disabled", false):
		return nil, errNoMaster
	}
	config := ipc.ClientConfig{Protocol: masterProtocol, Name: "the job's master", ReplyTimeout: y.masterTimeout}
	if clientToken, err := token.Parse(report.ClientToken); err == nil { // there is none without Kerberos
		config.Token = &clientToken
	}
	return y.dialRPC(config, net.JoinHostPort(report.Host, strconv.Itoa(report.RPCPort)), ""), nil
}

func (y *yarnRun) history() (server, error) {
	address, err := ipc.ParseAddress(y.settings.Get(historyKey), historyPort)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", historyKey, err)
	}
	if y.overHTTP {
		return y.historyOverREST(address)
	}
	return y.dialHistory(address), nil
}

func (c *Client) dialHistory(address string) *ipc.Client {
	config := ipc.ClientConfig{Protocol: historyProtocol, Name: "the history server (" + historyKey + ")", ReplyTimeout: patience.Reply(c.site.Reader())}
	return c.dialRPC(config, address, "mapreduce.jobhistory.principal")
}

func (c *Client) dialRPC(config ipc.ClientConfig, address, principalKey string) *ipc.Client {
	config.Addresses, config.Dial, config.ConnectTimeout = []string{address}, c.dial, connectTimeout
	return ipc.NewClient(c.identity.Dress(config, principalKey))
}
