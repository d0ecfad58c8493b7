package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/bobbin/bobbin/hadoop/fs"
)

const (
	byNameKey      = "dfs.client.use.datanode.hostname"
	nameNode       = "the NameNode"
	dataNodesTried = 3
)

func (v *visit) checkHDFS(ctx context.Context) Findings {
	staging := v.staging(v.user)
	if staging.Scheme != "hdfs" || v.nameservice() != nil {
		return nil
	}
	files, err := fs.New(v.Conf, fs.WithUser(v.asked), fs.WithDialer(v.dial))
	if err != nil {
		return Findings{v.unusable(nameNode, defaultFSKey, err)}
	}
	defer files.Close()
	health, err := files.Health(ctx, staging)
	overHTTP := errors.Is(err, errors.ErrUnsupported) // then only writing a file tells
	if overHTTP {
		_, err = files.Stat(ctx, fs.Path{Scheme: staging.Scheme, Authority: staging.Authority, Path: "/"})
	}
	if err != nil {
		return Findings{v.unusable(nameNode, defaultFSKey, err)}
	}
	writable, findings := v.checkStaging(ctx, files, staging)
	switch blockSize := v.Reader().Bytes("dfs.blocksize", 0); {
	case overHTTP:
	case health.SafeMode:
		return append(findings, inSafeMode().shownBy(Evidence{Source: nameNode, Text: "Safe mode is ON"}))
	case health.Capacity == 0:
		return append(findings, noDataNodeRuns().shownBy(Evidence{Source: nameNode, Text: "the capacity is 0 bytes"}))
	case health.Remaining < blockSize:
		f := problem(DataNodeUnreachable, certain, "The DataNodes have no room for one block, which even the smallest file needs while it is written.", "Free space, or use smaller blocks.").
			shownBy(Evidence{Source: nameNode, Text: fmt.Sprintf("%d bytes remain", health.Remaining)}).shownBy(v.evidence("dfs.blocksize")...)
		if health.Remaining > 1<<30 {
			f = f.set("dfs.blocksize", "128m")
		}
		return append(findings, f)
	case len(health.DataNodes) > 0:
		findings = append(findings, v.reachDataNodes(ctx, health.DataNodes)...)
	}
	if len(findings) > 0 {
		return findings
	}
	return v.tryWriting(ctx, files, writable)
}

// checkStaging returns the deepest folder on the way to staging that exists, which the user must be able to write.
func (v *visit) checkStaging(ctx context.Context, files *fs.Client, staging fs.Path) (fs.Path, Findings) {
	dir := staging
	status, err := files.Stat(ctx, dir)
	for errors.Is(err, os.ErrNotExist) && !dir.IsRoot() {
		dir = dir.Parent()
		status, err = files.Stat(ctx, dir)
	}
	switch {
	case err == nil && dir == staging && status.Owner != v.user:
		return dir, Findings{foreignStaging(v.user, dir.Path).shownBy(Evidence{Source: nameNode, Text: dir.Path + " is owned by " + status.Owner}).shownBy(v.evidence(stagingKey)...)}
	case err == nil && dir == staging:
		return dir, nil // a client repairs its mode
	case err == nil:
		err = files.CheckAccess(ctx, dir, 0o3)
	}
	if err == nil || errors.Is(err, errors.ErrUnsupported) {
		return dir, nil
	}
	f := problem(StagingDenied, certain, fmt.Sprintf("%s cannot make the staging folder %s.", v.user, staging.Path), "As the HDFS superuser, make the user's folder, and let the user enter its parents; or set "+stagingKey+" to a folder that the user can write.").
		shownBy(Evidence{Source: nameNode, Text: err.Error()}).shownBy(v.evidence(stagingKey)...)
	for parent := staging.Parent().Parent(); !parent.IsRoot(); parent = parent.Parent() {
		// The one closed parent that can be seen is the outermost.
		if _, err := files.Stat(ctx, parent); err == nil && errors.Is(files.CheckAccess(ctx, parent, 0o1), os.ErrPermission) {
			f = f.run("bobbin", "fs", "-chmod", "a+x", parent.Path)
		}
	}
	own := staging.Parent().Path
	return dir, Findings{f.run("bobbin", "fs", "-mkdir", "-p", own).run("bobbin", "fs", "-chown", v.user, own)}
}

// reachDataNodes tries the address that the client would dial, and then the other.
func (v *visit) reachDataNodes(ctx context.Context, nodes []fs.DataNode) Findings {
	byName := v.Reader().Bool(byNameKey, false)
	connect := func(node fs.DataNode, byName bool) error {
		host := node.IP
		if byName {
			host = node.Host
		}
		ctx, cancel := context.WithTimeout(ctx, patience/(2*dataNodesTried+2))
		defer cancel()
		conn, err := v.dial(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(node.Port)))
		if err != nil {
			return err
		}
		return conn.Close()
	}
	f := dataNodeOutOfReach()
	for _, node := range nodes[:min(len(nodes), dataNodesTried)] {
		err := connect(node, byName)
		if err == nil {
			return nil
		}
		f = f.shownBy(Evidence{Source: fmt.Sprintf("the DataNode %s (%s)", node.Host, node.IP), Text: err.Error()})
	}
	if connect(nodes[0], !byName) == nil {
		f.Cure = "Its other address works: switch between its name and its IP address."
		f = f.set(byNameKey, !byName)
	}
	return Findings{f.shownBy(v.evidence(byNameKey)...)}
}

// tryWriting also catches a forwarded port, such as Docker's, that takes connections and leads nowhere.
func (v *visit) tryWriting(ctx context.Context, files *fs.Client, dir fs.Path) Findings {
	probe := dir.Join(".bobbin-doctor-" + rand.Text())
	err := files.WriteFile(ctx, probe, []byte{0}, fs.CreateOptions{Replication: 1})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err = errors.Join(err, files.Delete(ctx, probe, false)); err == nil {
		return nil
	}
	if findings := Text(nameNode, err.Error()); len(findings) > 0 {
		return findings
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return Findings{dataNodeOutOfReach().shownBy(Evidence{Source: probe.String(), Text: err.Error()})}
	}
	return Findings{problem(StagingDenied, likely, "A small file could not be written to "+dir.Path+".", "See the NameNode's answer; a quota may be used up.").shownBy(Evidence{Source: nameNode, Text: err.Error()})}
}
