//go:build race && !full

package racetest

// Light is true under the race detector without the tag full.
const Light = true
