// Join totals each customer's orders with a MapReduce job written in Go. It joins two large tables in the reduce, and
// looks the country up in a small one that every task gets as a side file.
//
//	go run ./examples/join CUSTOMERS ORDERS COUNTRIES_FILE OUTPUT
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/examples/internal/launcher"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// row comes from either table. Values are sorted, so a customer's row reaches the reduce before the orders.
type row struct {
	IsOrder       bool
	Name, Country string
	Cents         int
}

type total struct {
	Country       string
	Orders, Cents int
}

var join = &mapreduce.Go[string, row, string, total]{Map: readRow, Reduce: totalOrders, SortValues: true}

// readRow reads ID,NAME,COUNTRY_CODE from the customers and ID,CENTS from the orders.
func readRow(task *mapreduce.Task, line string, emit func(string, row)) error {
	id, rest, _ := strings.Cut(line, ",")
	name, code, isCustomer := strings.Cut(rest, ",")
	if !isCustomer {
		cents, err := strconv.Atoi(rest)
		if err != nil {
			return fmt.Errorf("%s: order %q: %w", task.InputFile(), line, err)
		}
		emit(id, row{IsOrder: true, Cents: cents})
		return nil
	}
	countries, err := mapreduce.ReadSideFile(task, "countries", parseCountries)
	emit(id, row{Name: name, Country: countries[code]})
	return err
}

func parseCountries(content []byte) (map[string]string, error) {
	countries := map[string]string{}
	for line := range strings.Lines(string(content)) {
		code, name, _ := strings.Cut(strings.TrimSpace(line), ",")
		countries[code] = name
	}
	return countries, nil
}

func totalOrders(task *mapreduce.Task, _ string, rows *mapreduce.Values[row], emit func(string, total)) error {
	customer, _ := rows.Next()
	if customer.IsOrder {
		task.Count("join", "unknown customers", 1)
		return nil
	}
	sum := total{Country: customer.Country}
	for order := range rows.All() {
		sum.Orders++
		sum.Cents += order.Cents
	}
	emit(customer.Name, sum)
	return nil
}

func main() {
	mapreduce.Main(join)
	if len(os.Args) != 5 {
		log.Fatal("usage: join CUSTOMERS ORDERS COUNTRIES_FILE OUTPUT")
	}
	job := &mapreduce.Job{Name: "join", Input: os.Args[1:3], Files: []string{os.Args[3] + "#countries"}, Output: os.Args[4], Code: join}
	if err := launcher.Run(job); err != nil {
		log.Fatal(err)
	}
}
