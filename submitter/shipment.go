package submitter

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

const (
	jarKey      = "mapreduce.job.jar"
	log4jKey    = "mapreduce.job.log4j-properties-file"
	filesKey    = "mapreduce.job.cache.files"
	archivesKey = "mapreduce.job.cache.archives"

	libJars = "libjars"
)

// shipment is what a job's tasks get besides their input.
type shipment struct {
	jar   *fs.Status
	items []*item
	named map[string]*item
}

// item is an entry of the distributed cache.
type item struct {
	mapreduce.SideFile
	status      fs.Status // of the file at Path, or for FOLDER/* of the folder
	kind        yarn.ResourceType
	subfolder   string // of the staging folder; empty if the nodes fetch the file from where it is
	onClassPath bool
	bundled     bool // it travels in an item of the form FOLDER/*
	public      bool
}

func (i *item) wildcard() bool { return i.Path.Name() == "*" }

// name is what the item is called in a container's folder.
func (i *item) name() string {
	if i.wildcard() {
		return i.Path.Parent().Name() + "/*"
	}
	return i.Name()
}

// findShipment looks up all that the job's configuration says to ship.
func (s *submission) findShipment(ctx context.Context) (*shipment, error) {
	found := &shipment{named: map[string]*item{}}
	for _, list := range []struct {
		key string
		item
	}{
		{filesKey, item{kind: yarn.File}},
		{archivesKey, item{kind: yarn.Archive}},
		{frameworkPathKey, item{kind: yarn.Archive}},
		{"tmpfiles", item{kind: yarn.File, subfolder: "files"}},
		{"tmpjars", item{kind: yarn.File, subfolder: libJars, onClassPath: true}},
		{"tmparchives", item{kind: yarn.Archive, subfolder: "archives"}},
		{log4jKey, item{kind: yarn.File, subfolder: "log4j", onClassPath: true}},
	} {
		if s.rm == nil && (list.key == frameworkPathKey || list.onClassPath) {
			continue // only a JVM has a use for these
		}
		for _, uri := range s.job.Reader().Strings(list.key) {
			if err := s.findItems(ctx, found, uri, list.item); err != nil {
				return nil, err
			}
		}
	}
	if name := s.job.Get(jarKey); name != "" {
		path, err := fs.ParsePath(name)
		if err != nil {
			return nil, err
		}
		jar, err := s.files.Stat(ctx, mapreduce.SideFile{Path: path}.Local().Path)
		if err != nil {
			return nil, fmt.Errorf("the job's jar: %w", err)
		}
		found.jar = &jar
	}
	return found, s.checkLimits(ctx, found)
}

func (s *submission) findItems(ctx context.Context, found *shipment, uri string, entry item) (err error) {
	if entry.SideFile, err = mapreduce.ParseSideFile(uri); err != nil {
		return err
	}
	if entry.subfolder != "" {
		entry.SideFile = entry.Local()
	}
	entry.Path = s.files.Qualify(entry.Path)
	path := entry.Path
	if entry.wildcard() {
		if path = path.Parent(); entry.Alias != "" {
			return exception.IllegalArgument.Errorf("Invalid path URI: %s - cannot contain both a URI fragment and a wildcard", uri)
		}
	}
	if entry.status, err = s.files.Stat(ctx, path); err != nil {
		return err
	}
	if !entry.wildcard() || entry.subfolder == "" {
		return found.add(entry)
	}
	if entry.subfolder != libJars {
		return exception.IllegalArgument.Errorf("File name %s contains a wildcard, which only -libjars takes", uri)
	}
	listed, err := s.files.List(ctx, path)
	for _, file := range listed {
		if entry.Path, entry.status = file.Path, file; isJar(file.Path.Name()) {
			err = cmp.Or(err, found.add(entry))
		}
	}
	return err
}

func isJar(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".jar") }

// add refuses two files under one name, where Hadoop would silently drop one of them.
func (m *shipment) add(entry item) error {
	if other := m.named[entry.name()]; other != nil {
		if other.Path != entry.Path || other.kind != entry.kind {
			return exception.IllegalArgument.Errorf("%s and %s would both be called %s in the task's folder; rename one with #NAME",
				other.Path, entry.Path, entry.name())
		}
		other.onClassPath = other.onClassPath || entry.onClassPath
		return nil
	}
	m.items, m.named[entry.name()] = append(m.items, &entry), &entry
	return nil
}

// checkLimits holds the shipment to what the site allows a job.
func (s *submission) checkLimits(ctx context.Context, found *shipment) error {
	const keys, exceeded = "mapreduce.job.cache.limit.max-", "This job has exceeded the maximum "
	r := s.job.Reader()
	maxCount, maxTotal, maxSingle := r.Int64(keys+"resources", 0), r.Int64(keys+"resources-mb", 0), r.Int64(keys+"single-resource-mb", 0)
	if max(maxCount, maxTotal, maxSingle) <= 0 {
		return r.Err()
	}
	var pending []fs.Status
	for _, entry := range found.items {
		pending = append(pending, entry.status)
	}
	if found.jar != nil {
		pending = append(pending, *found.jar)
	}
	for count, total := int64(0), int64(0); len(pending) > 0; pending = pending[1:] {
		file := pending[0]
		if file.IsDir {
			entries, err := s.files.List(ctx, file.Path)
			if pending = append(pending, entries...); err != nil {
				return err
			}
			continue
		}
		switch count, total = count+1, total+file.Length; {
		case maxTotal > 0 && total > maxTotal<<20:
			return exception.IO.Errorf(exceeded+"size of submitted resources (Max: %dMB).", maxTotal)
		case maxCount > 0 && count > maxCount:
			return exception.IO.Errorf(exceeded+"number of submitted resources (Max: %d).", maxCount)
		case maxSingle > 0 && file.Length > maxSingle<<20:
			return exception.IO.Errorf(exceeded+"size of a single submitted resource (Max: %dMB, Violating resource: %s).", maxSingle, file.Path)
		}
	}
	return r.Err()
}

// record writes the shipment into the job's configuration, from which the master builds the tasks' launch contexts.
func (m *shipment) record(s *submission) {
	if m.jar != nil {
		s.set(jarKey, m.jar.Path.String())
	}
	lists := map[string][]string{}
	const classPathKey = "mapreduce.job.classpath.files"
	for _, entry := range m.items {
		if entry.onClassPath {
			lists[classPathKey] = append(lists[classPathKey], entry.Path.String())
		}
		if entry.bundled {
			continue
		}
		key := filesKey
		if entry.kind == yarn.Archive {
			key = archivesKey
		}
		for suffix, value := range map[string]string{
			"":              entry.String(),
			".filesizes":    strconv.FormatInt(entry.status.Length, 10),
			".timestamps":   strconv.FormatInt(entry.resource().Timestamp, 10),
			".visibilities": strconv.FormatBool(entry.public),
		} {
			lists[key+suffix] = append(lists[key+suffix], value)
		}
	}
	if added := lists[classPathKey]; added != nil {
		lists[classPathKey] = slices.Concat(s.job.Reader().Strings(classPathKey), added)
	}
	for key, values := range lists {
		s.set(key, strings.Join(values, ","))
	}
}

func (i *item) resource() yarn.LocalResource {
	if i.public {
		return staging.Resource(i.status, i.kind, yarn.Public)
	}
	return staging.Resource(i.status, i.kind, yarn.Private)
}

// resources are the shipment's part of the master's launch context.
func (m *shipment) resources(job *conf.Conf) map[string]yarn.LocalResource {
	resources := map[string]yarn.LocalResource{}
	for _, entry := range m.items {
		if !entry.bundled {
			resources[entry.name()] = entry.resource()
		}
	}
	if m.jar != nil {
		jar := staging.Resource(*m.jar, yarn.Pattern, yarn.Application)
		jar.Pattern = cmp.Or(job.Get("mapreduce.job.jar.unpack.pattern"), "(?:classes/|lib/).*")
		resources[mapreduce.JarFile] = jar
	}
	return resources
}
