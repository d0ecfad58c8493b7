package webpage

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/recorder"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

type filesPage struct {
	fs.Status
	Above   []fs.Path // from the top, without the root
	Entries []fs.Status
	Next    string // the name after which the next page of entries begins
	Text    string
	Note    string
}

func (s Site) files(r *http.Request) (view, error) {
	name, user := path.Clean("/"+mux.Vars(r)["path"]), s.HDFS.User(s.Env.User)
	status, err := s.HDFS.Namespace.Stat(user, name, false)
	if err != nil || status == nil {
		return nil, fmt.Errorf("HDFS has no %s", name)
	}
	shown := filesPage{Status: recorder.Status(name, *status)}
	for above := name; above != "/"; above = path.Dir(above) {
		shown.Above = slices.Insert(shown.Above, 0, fs.Path{Path: above})
	}
	if !status.Dir {
		shown.Text, shown.Note, err = s.preview(name)
		return shown, err
	}
	listing, err := s.HDFS.Namespace.List(user, name, r.URL.Query().Get("after"), false)
	if err != nil || listing == nil {
		return shown, err
	}
	for _, entry := range listing.Entries {
		shown.Entries = append(shown.Entries, recorder.Status(path.Join(name, entry.Name), entry))
		if listing.Remaining > 0 {
			shown.Next = entry.Name
		}
	}
	return shown, nil
}

// preview shows text only, since a binary file may be a keytab or tokens, and Hadoop's XML only as masked settings.
func (s Site) preview(name string) (text, note string, err error) {
	file, err := s.HDFS.Open(s.HDFS.User(s.Env.User), name)
	if err != nil {
		return "", "", err
	}
	var content bytes.Buffer
	if err := file.Copy(&content, 0, min(file.Length, maxShown)); err != nil {
		return "", "", err
	}
	switch head := content.Bytes(); {
	case bytes.IndexByte(head, 0) >= 0:
		return "", "This file is not text.", nil
	case bytes.Contains(head, []byte("<configuration")):
		if err := file.Copy(&content, int64(len(head)), min(file.Length, inspect.MaxFile)); err != nil {
			return "", "", err
		}
		text, note = settingsIn(name, content.Bytes())
		return text, note, nil
	case file.Length > maxShown:
		note = fmt.Sprintf("The first %d KB.", maxShown>>10)
	}
	return conf.MaskText(content.String()), note, nil
}

func settingsIn(name string, document []byte) (text, note string) {
	settings := conf.New()
	if settings.AddXML(name, document) != nil {
		return "", "These settings cannot be read, so their passwords could not be hidden."
	}
	var lines strings.Builder
	masked := settings.Masked()
	for _, key := range masked.SetKeys() {
		value, _ := masked.Raw(key)
		fmt.Fprintf(&lines, "%s=%s\n", key, value)
	}
	return lines.String(), "Hadoop settings, with passwords hidden."
}

func (p filesPage) write(d *document) {
	d.begin(p.Path)
	d.add(`<h1><a href="/files/">HDFS</a>`)
	for _, above := range p.Above {
		d.add(` / <a href="/files{}">{}</a>`, urlPath(above), above.Name())
	}
	d.add(`</h1>`)
	switch {
	case !p.IsDir:
		d.add(`<p class="quiet"><span class="code">{}</span> · {} · {} bytes. {}</p>`, p.Permission, p.Owner, p.Length, p.Note)
		d.addIf(p.Text != "", `<pre>{}</pre>`, p.Text)
	case len(p.Entries) == 0:
		d.add(`<p>This folder is empty.</p>`)
	default:
		d.entries(p.Entries)
		d.addIf(p.Next != "", `<p><a href="?after={}">More</a></p>`, url.QueryEscape(p.Next))
	}
}

func (d *document) entries(entries []fs.Status) {
	d.add(`<table><thead><tr><th>Name<th>Mode<th>Owner<th>Group<th>Bytes<th>Modified</thead>`)
	for _, entry := range entries {
		d.add(`<tr><td><a href="/files{}">{}`, urlPath(entry.Path), entry.Path.Name())
		d.addIf(entry.IsDir, `/`)
		d.add(`</a><td class="code">{}<td>{}<td>{}<td class="number">`, entry.Permission, entry.Owner, entry.Group)
		d.addIf(!entry.IsDir, `{}`, entry.Length)
		d.add(`<td>{}`, entry.ModTime.Format(time.TimeOnly))
	}
	d.add(`</table>`)
}

func urlPath(p fs.Path) string { return (&url.URL{Path: p.Path}).EscapedPath() }
