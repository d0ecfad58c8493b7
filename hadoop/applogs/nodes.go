package applogs

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/logformat"
	"github.com/bobbin/bobbin/internal/web"
)

const headerLines = 10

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
			AppAttempt web.List[struct{ ContainerID, NodeID, NodeHTTPAddress string }]
		}
	}
	bases, err := yarn.WebURLs(r.site)
	if err == nil {
		request := web.Request{Path: "/ws/v1/cluster/apps/" + r.Application.String() + "/appattempts"}
		err = r.web.Service("the ResourceManager", bases...).JSON(ctx, request, &reply)
	}
	if err != nil {
		return fmt.Errorf("yarn.log-aggregation-enable is false, and the master's node cannot be found: %w", err)
	}
	for _, attempt := range reply.AppAttempts.AppAttempt {
		id, err := yarn.ParseContainerID(attempt.ContainerID)
		if err != nil {
			continue // the attempt had no container
		}
		node := web.ResourceManager().Scheme(r.site) + "://" + attempt.NodeHTTPAddress
		if err := r.readContainer(ctx, node, Log{Container: id, Node: attempt.NodeID}); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readContainer(ctx context.Context, nodeURL string, log Log) error {
	var reply struct {
		ContainerLogsInfo web.List[struct {
			LogAggregationType string
			ContainerLogInfo   web.List[struct{ FileName, FileSize, LastModifiedTime string }]
		}]
	}
	node := r.web.Service("the node", nodeURL)
	err := node.JSON(ctx, web.Request{Path: logsPath(log)}, &reply)
	if err != nil && strings.Contains(exception.From(err).Java(), "NotFoundException") {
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
			if err := r.readLog(ctx, node, log); err != nil {
				return err
			}
		}
	}
	return nil
}

func logsPath(log Log) string { return "/ws/v1/node/containers/" + log.Container.String() + "/logs" }

// readLog takes the log out of the frame in which a node prints it.
func (r *reader) readLog(ctx context.Context, node *web.Service, log Log) error {
	response, err := node.Do(ctx, web.Request{
		Path: logsPath(log) + "/" + url.PathEscape(log.Name), Query: url.Values{"size": {strconv.FormatInt(r.Bytes, 10)}},
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	printed := bufio.NewReader(response.Body)
	for range headerLines {
		line, _ := printed.ReadSlice('\n')
		if size, ok := strings.CutPrefix(string(line), "LogLength:"); ok { // it may have grown since it was listed
			log.Size, _ = strconv.ParseInt(strings.TrimSpace(size), 10, 64)
		} else if string(line) == logformat.ContentsMark {
			_, length := logformat.Part(log.Size, r.Bytes)
			return r.visit(log, io.LimitReader(printed, length))
		}
	}
	return fmt.Errorf("%s does not answer as a NodeManager does", log.Node)
}
