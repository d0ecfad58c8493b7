// Secondarysort lists each weather station's three warmest days with a MapReduce job written in Go. The shuffle sorts
// the readings, so a reduce holds none of them in memory.
//
//	go run ./examples/secondarysort INPUT OUTPUT
package main

import (
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/examples/internal/launcher"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

type reading struct {
	Celsius float64 `mapreduce:"desc"`
	Day     string
}

var warmest = &mapreduce.Go[string, reading, string, reading]{
	// A line is STATION,DAY,CELSIUS.
	Map: func(_ *mapreduce.Task, line string, emit func(string, reading)) error {
		station, rest, _ := strings.Cut(line, ",")
		day, number, _ := strings.Cut(rest, ",")
		celsius, err := strconv.ParseFloat(number, 64)
		emit(station, reading{celsius, day})
		return err
	},
	SortValues: true,
	// The first part file gets the first half of the alphabet.
	Partition: func(station string, _ int) int {
		if station < "N" {
			return 0
		}
		return 1
	},
	Reduce: func(_ *mapreduce.Task, station string, readings *mapreduce.Values[reading], emit func(string, reading)) error {
		for range 3 {
			if next, ok := readings.Next(); ok {
				emit(station, next)
			}
		}
		return nil
	},
}

func main() {
	mapreduce.Main(warmest)
	if len(os.Args) != 3 {
		log.Fatal("usage: secondarysort INPUT OUTPUT")
	}
	if err := launcher.Run(&mapreduce.Job{Name: "warmest days", Input: os.Args[1:2], Output: os.Args[2], Code: warmest, Reducers: 2}); err != nil {
		log.Fatal(err)
	}
}
