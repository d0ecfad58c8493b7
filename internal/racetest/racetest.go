// Package racetest keeps the widest tests short enough to repeat under the race detector, which makes a job ten times
// dearer and slows further with each goroutine. With the tag full, the detector gets every test whole.
package racetest

// Size is whole, or light if Light.
func Size(whole, light int) int {
	if Light {
		return light
	}
	return whole
}
