package rest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestBodiesOfTooManyValuesAreRefused(t *testing.T) {
	limittest.Cap(t)
	assert.Contains(t, serve(echo, "application/json", "["+strings.Repeat("[],", 1<<20)).Body.String(), "more than 100000 values")
	assert.Contains(t, serve(echo, "application/xml", "<r>"+strings.Repeat("<a/>", 1<<20)).Body.String(), "more than 100000 values")
}
