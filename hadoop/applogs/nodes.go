package applogs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/logformat"
)

const (
	replyTimeout = 30 * time.Second
	maxJSON      = 16 << 20
	headerLines  = 10
)

var errNotFound = errors.New("404 Not Found")

func (r *reader) readRunning(ctx context.Context) error {
	attempts, err := r.rm.Attempts(ctx, r.Application)
	if err != nil || len(attempts) == 0 {
		return err
	}
	latest := slices.MaxFunc(attempts, func(a, b yarn.AttemptReport) int { return cmp.Compare(a.ID.Number, b.ID.Number) })
	containers, err := r.rm.Containers(ctx, latest.ID)
	slices.SortFunc(containers, func(a, b yarn.ContainerReport) int { return cmp.Compare(a.ID.Number, b.ID.Number) })
	for i := 0; i < len(containers) && err == nil; i++ {
		c := containers[i]
		err = r.readContainer(ctx, c.NodeURL, Log{Container: c.ID, Node: c.Node, Running: c.State != yarn.ContainerComplete})
	}
	return err
}

// readMasters asks the ResourceManager's REST API, since its RPC does not say where an ended container ran.
func (r *reader) readMasters(ctx context.Context) error {
	var reply struct {
		AppAttempts struct {
			AppAttempt oneOrMany[struct{ ContainerID, NodeID, NodeHTTPAddress string }]
		}
	}
	var err error
	for _, web := range r.resourceManagers() { // a standby redirects, but one may be down
		if err = r.getJSON(ctx, "http://"+web+"/ws/v1/cluster/apps/"+r.Application.String()+"/appattempts", &reply); err == nil {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("yarn.log-aggregation-enable is false, and the master's node cannot be found: %w", err)
	}
	for _, attempt := range reply.AppAttempts.AppAttempt {
		id, err := yarn.ParseContainerID(attempt.ContainerID)
		if err != nil {
			continue // the attempt had no container
		}
		if err := r.readContainer(ctx, "http://"+attempt.NodeHTTPAddress, Log{Container: id, Node: attempt.NodeID}); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) resourceManagers() (addresses []string) {
	const key = "yarn.resourcemanager.webapp.address"
	for _, id := range r.site.Reader().Strings("yarn.resourcemanager.ha.rm-ids") {
		addresses = append(addresses, cmp.Or(r.site.Get(key+"."+id), r.site.Get("yarn.resourcemanager.hostname."+id)+":8088"))
	}
	if addresses == nil {
		return []string{r.site.Get(key)}
	}
	return addresses
}

func (r *reader) readContainer(ctx context.Context, node string, log Log) error {
	var reply struct {
		ContainerLogsInfo oneOrMany[struct {
			LogAggregationType string
			ContainerLogInfo   oneOrMany[struct{ FileName, FileSize, LastModifiedTime string }]
		}]
	}
	address := node + "/ws/v1/node/containers/" + log.Container.String() + "/logs"
	if err := r.getJSON(ctx, address, &reply); errors.Is(err, errNotFound) {
		return nil // granted, but not started
	} else if err != nil {
		return err
	}
	for _, group := range reply.ContainerLogsInfo {
		for _, file := range group.ContainerLogInfo {
			log.Name = file.FileName
			log.Size, _ = strconv.ParseInt(file.FileSize, 10, 64)
			log.Modified, _ = time.Parse(logformat.TimeLayout, file.LastModifiedTime)
			if group.LogAggregationType != "LOCAL" || !r.Want(log) {
				continue
			}
			if err := r.readLog(ctx, address, log); err != nil {
				return err
			}
		}
	}
	return nil
}

// readLog takes the log out of the frame in which a node prints it.
func (r *reader) readLog(ctx context.Context, container string, log Log) error {
	body, err := r.get(ctx, fmt.Sprintf("%s/%s?size=%d", container, url.PathEscape(log.Name), r.Bytes), "text/plain")
	if err != nil {
		return err
	}
	defer body.Close()
	printed := bufio.NewReader(body)
	for range headerLines {
		line, _ := printed.ReadSlice('\n')
		if size, ok := strings.CutPrefix(string(line), "LogLength:"); ok { // it may have grown since it was listed
			log.Size, _ = strconv.ParseInt(strings.TrimSpace(size), 10, 64)
		} else if string(line) == logformat.ContentsMark {
			_, length := logformat.Part(log.Size, r.Bytes)
			return r.visit(log, io.LimitReader(printed, length))
		}
	}
	return fmt.Errorf("%s does not answer as a NodeManager does", container)
}

func (r *reader) get(ctx context.Context, address, accept string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	client := http.Client{Transport: &http.Transport{DialContext: r.Dial, DisableKeepAlives: true, ResponseHeaderTimeout: replyTimeout}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusOK:
		return response.Body, nil
	case http.StatusNotFound:
		err = errNotFound
	default:
		err = errors.New(response.Status)
	}
	response.Body.Close()
	return nil, fmt.Errorf("GET %s: %w", address, err)
}

func (r *reader) getJSON(ctx context.Context, address string, reply any) error {
	body, err := r.get(ctx, address, "application/json")
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxJSON)).Decode(reply); err != nil {
		return fmt.Errorf("GET %s: %w", address, err)
	}
	return nil
}

// oneOrMany is a list, which Jersey writes without brackets when it has one item.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}
