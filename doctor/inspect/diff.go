package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Absent is a Difference's side that lacks the thing.
const Absent = "(absent)"

// Difference is one thing in which two submissions differ.
type Difference struct {
	What string `json:"what"` // such as "environment CLASSPATH"
	A    string `json:"a"`
	B    string `json:"b"`
}

// Diff lists the differences, by name. Ids and the times of files, which always differ, are passed over.
func Diff(a, b Report) []Difference {
	left, right := a.facts(), b.facts()
	both := maps.Clone(left)
	maps.Copy(both, right)
	side := func(facts map[string]string, what string) string {
		if value, ok := facts[what]; ok {
			return value
		}
		return Absent
	}
	differences := []Difference{}
	for _, what := range slices.Sorted(maps.Keys(both)) {
		if d := (Difference{what, side(left, what), side(right, what)}); d.A != d.B {
			differences = append(differences, d)
		}
	}
	return differences
}

func (r Report) facts() map[string]string {
	facts := map[string]string{}
	withoutID := strings.NewReplacer(strings.TrimPrefix(r.ID.String(), "application"), "_ID")
	add := func(what string, values ...any) {
		facts[withoutID.Replace(what)] = withoutID.Replace(strings.TrimSuffix(fmt.Sprintln(values...), "\n"))
	}
	if app := r.Application; app != nil {
		add("application outcome", app.State, app.FinalStatus)
		add("application user", app.User)
		add("application queue", app.Queue)
	}
	if s := r.Submission; s != nil {
		add("context name", s.Name)
		add("context type", s.Type)
		add("context queue", s.Queue)
		add("context resource", s.Resource)
		add("context attempts", s.MaxAttempts)
		add("context options", "priority", s.Priority, "tags", s.Tags, "label", s.NodeLabel, "unmanaged", s.Unmanaged, "lifetime", s.Lifetime, "ACLs", s.Master.ACLs)
		add("context command", strings.Join(s.Master.Commands, " "))
		for name, value := range s.Master.Environment {
			add("environment "+name, value)
		}
		for name, resource := range s.Master.Resources {
			add("resource "+name, resource.Type, resource.Visibility, resource.URL)
		}
	}
	for _, file := range r.Staged {
		if length := fmt.Sprint(file.Length, " bytes"); slices.Contains(JobFiles(), file.Path.Name()) {
			add("staged "+file.Path.Path, file.Permission, file.Owner) // its contents are compared
		} else {
			add("staged "+file.Path.Path, file.Permission, file.Owner, length)
		}
	}
	for _, split := range r.Splits {
		add("split "+split.String(), split.Class)
	}
	for key, value := range r.Settings {
		if !strings.HasSuffix(key, ".timestamps") {
			add("setting "+key, value)
		}
	}
	if l := r.Launch; l != nil {
		add("launch main class", l.MainClass)
		add("launch main class from", l.MainSource)
		add("launch failure", strings.TrimSpace(l.Failure))
	}
	return facts
}
