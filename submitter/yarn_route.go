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

	mu         sync.Mutex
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
		if y.holders--; y.holders == 0 {
			y.disconnect()
		}
	}
}

func (y *yarnRun) disconnect() {
	if y.server != nil {
		y.server.Close()
		y.server = nil
	}
}

// call asks the job's master or the history server. If that fails while the ResourceManager knows the job, it also
// returns the application's latest report.
func (y *yarnRun) call(ctx context.Context, method string, request, response proto.Message) (*yarn.ApplicationReport, error) {
	defer y.hold()()
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.server != nil && y.server.Call(ctx, method, request, response) == nil {
		return nil, nil
	}
	// A master can end between the report and the call. The second report then points to the history server.
	for again := true; ; again = false {
		y.disconnect()
		report, err := y.connect(ctx)
		if err != nil {
			return report, err
		}
		if err = y.server.Call(ctx, method, request, response); err == nil {
			return report, nil
		}
		_, refused := errors.AsType[*exception.Error](err)
		refused = refused && (!y.overHTTP || errors.Is(err, errors.ErrUnsupported)) // the proxy's own errors look like refusals
		if refused || !again || report == nil || report.State.Ended() {
			y.disconnect()
			return report, err
		}
	}
}

func (y *yarnRun) connect(ctx context.Context) (*yarn.ApplicationReport, error) {
	report, err := y.rm.Report(ctx, y.application)
	switch y.lastReport = report; {
	case yarn.IsNotFound(err):
		return nil, y.connectToHistory()
	case err != nil:
		return nil, err
	case report.State == yarn.StateFinished:
		return &report, y.connectToHistory()
	case report.State == yarn.StateRunning && y.overHTTP:
		y.server, err = y.masterOverREST()
		return &report, err
	case report.State != yarn.StateRunning || report.RPCPort <= 0 || y.settings.Reader().Bool("mapreduce.job.am-access-disabled", false):
		return &report, errNoMaster
	}
	config := ipc.ClientConfig{Protocol: masterProtocol, Name: "the job's master", ReplyTimeout: y.masterTimeout}
	if clientToken, err := token.Parse(report.ClientToken); err == nil { // there is none without Kerberos
		config.Token = &clientToken
	}
	y.server = y.dialRPC(config, net.JoinHostPort(report.Host, strconv.Itoa(report.RPCPort)), "")
	return &report, nil
}

func (y *yarnRun) connectToHistory() error {
	address, err := ipc.ParseAddress(y.settings.Get(historyKey), historyPort)
	if err != nil {
		return fmt.Errorf("%s: %w", historyKey, err)
	}
	if y.overHTTP {
		y.server, err = y.historyOverREST(address)
	} else {
		y.server = y.dialHistory(address)
	}
	return err
}

func (c *Client) dialHistory(address string) *ipc.Client {
	config := ipc.ClientConfig{Protocol: historyProtocol, Name: "the history server (" + historyKey + ")"}
	return c.dialRPC(config, address, "mapreduce.jobhistory.principal")
}

func (c *Client) dialRPC(config ipc.ClientConfig, address, principalKey string) *ipc.Client {
	config.Addresses, config.Dial, config.ConnectTimeout = []string{address}, c.dial, connectTimeout
	return ipc.NewClient(c.identity.Dress(config, principalKey))
}
