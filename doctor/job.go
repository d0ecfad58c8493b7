package doctor

import (
	"archive/zip"
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

const jarKey = "mapreduce.job.jar"

// Job examines a job that is about to be submitted, as mapreduce.Job.Conf gives it: its launch settings, and the
// scripts and jars that it would ship from this machine. It opens no connection.
func Job(job *conf.Conf) Findings {
	s := site{job}
	findings := s.scripts()
	if s.onYARN() {
		findings = slices.Concat(findings, s.jars(), s.launchSettings())
	}
	return Merge(findings)
}

// shipped lists the files of a key such as tmpfiles, and says whether all of them are on this machine.
func (s site) shipped(key string) (local []mapreduce.SideFile, all bool) {
	uris := s.Reader().Strings(key)
	for _, uri := range uris {
		if file, err := mapreduce.ParseSideFile(uri); err == nil && file.Local().Path.IsLocal() {
			local = append(local, file.Local())
		}
	}
	return local, len(local) == len(uris)
}

func (s site) scripts() (findings Findings) {
	files, allLocal := s.shipped("tmpfiles")
	onlyThese := allLocal && !s.IsSet("mapreduce.job.cache.files") && !s.IsSet("tmparchives") && !s.IsSet(jarKey)
	for _, step := range []string{"map", "combine", "reduce"} {
		key := "stream." + step + ".streamprocessor"
		command, _ := url.QueryUnescape(s.Get(key))
		shown := Evidence{Source: s.Origin(key).Source, Key: key, Text: command}
		words := strings.Fields(command)
		for i, word := range words[:min(len(words), 2)] { // a script, or an interpreter and its script
			name := path.Clean(word)
			at := slices.IndexFunc(files, func(file mapreduce.SideFile) bool { return file.Name() == name })
			switch {
			case at >= 0 && i == 0 && hasCarriageReturn(files[at].Path.OSPath()):
				script := files[at].Path.OSPath()
				findings = append(findings, badInterpreter(script).shownBy(Evidence{Source: script, Line: 1, Text: "ends in a carriage return"}))
			case at < 0 && onlyThese && s.onYARN() && !path.IsAbs(name) && looksLikeScript(name):
				findings = append(findings, problem(StreamingCommandFailed, likely+2, "The command names "+word+", which is not shipped to the nodes.", "Add -files "+quote(name)+", and call it by its base name.").shownBy(shown).warning())
			}
		}
	}
	return findings
}

func looksLikeScript(name string) bool {
	return slices.Contains([]string{".py", ".sh", ".rb", ".pl", ".R", ".awk", ".js", ".php"}, path.Ext(name))
}

func hasCarriageReturn(script string) bool {
	file, err := os.Open(script)
	if err != nil {
		return false
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, 1024)).ReadString('\n')
	return strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "\r\n")
}

// classIndex has the first jar that supplies each class file.
type classIndex map[string]classFile

type classFile struct {
	jar      string
	checksum uint32
}

func (s site) jars() (findings Findings) {
	jars, complete := s.shipped("tmpjars")
	if s.IsSet(jarKey) {
		own, isLocal := s.shipped(jarKey)
		jars, complete = append(own, jars...), complete && isLocal
	}
	wanted := s.userClassKeys()
	if len(wanted) == 0 && len(jars) < 2 {
		return nil
	}
	index := classIndex{}
	for _, jar := range jars {
		nested, found := index.add(jar.Path.OSPath())
		findings, complete = append(findings, found...), complete && !nested
	}
	for _, key := range wanted {
		class := s.text(key)
		if _, found := index[strings.ReplaceAll(class, ".", "/")+".class"]; !found && complete {
			// The nodes' own class path may have it.
			findings = append(findings, problem(UserCodeMissing, likely, "No jar that the job ships holds "+class+".", shipUserCode).shownBy(s.evidence(key, jarKey)...).warning())
		}
	}
	return findings
}

func (s site) userClassKeys() []string {
	return slices.DeleteFunc([]string{
		"mapreduce.job.map.class", "mapreduce.job.combine.class", "mapreduce.job.reduce.class", "mapreduce.job.partitioner.class", "mapreduce.job.inputformat.class", "mapreduce.job.outputformat.class",
		"mapred.mapper.class", "mapred.combiner.class", "mapred.reducer.class", "mapred.partitioner.class", "mapred.input.format.class", "mapred.output.format.class",
	}, func(key string) bool { return s.text(key) == "" || isFrameworkClass(s.text(key)) })
}

// add reports whether the jar has classes that the index cannot see, and what is wrong with it.
func (index classIndex) add(jar string) (opaque bool, findings Findings) {
	archive, err := zip.OpenReader(jar)
	if err != nil {
		if info, statErr := os.Stat(jar); statErr != nil || info.IsDir() {
			return true, nil // the submitter reports a missing file, and expands a folder
		}
		return true, Findings{problem(UserCodeMissing, certain, jar+" is not a readable jar.", "Build it again.").shownBy(Evidence{Source: jar, Text: err.Error()})}
	}
	defer archive.Close()
	for _, entry := range archive.File {
		name := strings.TrimPrefix(entry.Name, "classes/")
		opaque = opaque || strings.HasSuffix(name, ".jar")
		if !strings.HasSuffix(name, ".class") || strings.HasSuffix(name, "-info.class") || strings.HasPrefix(name, "META-INF/") {
			continue
		}
		first := cmp.Or(index[name], classFile{jar, entry.CRC32})
		if index[name] = first; first.checksum != entry.CRC32 && first.jar != jar && len(findings) == 0 {
			findings = Findings{problem(JarConflict, likely, fmt.Sprintf("%s and %s hold different versions of a class, and only one is loaded.", first.jar, jar), removeStale).
				shownBy(Evidence{Source: first.jar, Text: name}, Evidence{Source: jar, Text: name}).warning()}
		}
	}
	return opaque, findings
}
