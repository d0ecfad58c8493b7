package webpage

import (
	"errors"
	"html"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/hadoop/fs"
)

const usersText = `"'><user>&{}`

// fill gives every text below v the users' text, every list two entries, and every switch the value on.
func fill(v reflect.Value, on bool, depth int) {
	if !v.CanSet() || depth == 0 {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(usersText)
	case reflect.Bool:
		v.SetBool(on)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), on, depth-1)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), on, depth-1)
		fill(v.Index(1), on, depth-1)
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, on, depth-1)
		fill(value, on, depth-1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), on, depth-1)
		}
	}
}

func written(shown view) string {
	var d document
	shown.write(&d)
	return d.body.String()
}

func TestUsersTextStaysText(t *testing.T) {
	check := func(shown view) {
		page, escaped := written(shown), html.EscapeString(usersText)
		assert.Contains(t, page, escaped, "%T", shown)
		assert.NotContains(t, page, "<user>", "%T", shown)
		assert.NotContains(t, strings.ReplaceAll(page, escaped, ""), "{}", "%T leaves a place unfilled", shown)
	}
	for _, on := range []bool{false, true} {
		application := &applicationPage{}
		for _, shown := range []view{&applicationList{}, &logsPage{Problem: errors.New(usersText)}, &filesPage{}, application} {
			fill(reflect.ValueOf(shown).Elem(), on, 8)
			check(shown)
		}
		application.Rows[0], application.Application = application.Rows[0][:1], nil
		check(application)
	}
	check(problem{errors.New(usersText)})
}

func TestNamesAreEscapedInLinks(t *testing.T) {
	const name = `a "b"?#%&+`
	page := written(filesPage{Status: fs.Status{IsDir: true}, Entries: []fs.Status{{Path: fs.Path{Path: "/" + name}}}, Next: name})
	assert.Contains(t, page, `href="/files/a%20%22b%22%3F%23%25&amp;+"`)
	assert.Contains(t, page, `href="?after=a+%22b%22%3F%23%25%26%2B"`)
}
