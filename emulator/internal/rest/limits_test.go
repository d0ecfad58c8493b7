package rest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestBodiesOfTooManyValuesAreRefused(t *testing.T) {
	for format, body := range map[string]string{"json": "[" + strings.Repeat("[],", 100_001), "xml": "<r>" + strings.Repeat("<a/>", 100_001)} {
		t.Run(format, func(t *testing.T) {
			limittest.Cap(t)
			assert.Contains(t, serve(echo, "application/"+format, body).Body.String(), "more than 100000 values")
		})
	}
}
