package scheduler

import (
	"math"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// calculator compares amounts: by memory alone, as Hadoop does by default, or by cores too.
type calculator struct {
	countsCores bool
	minimum     yarn.Resource // of one container, and the step by which sizes go up
}

func (c calculator) fits(amount, room yarn.Resource) bool {
	return amount.MemoryMB <= room.MemoryMB && (!c.countsCores || amount.VCores <= room.VCores)
}

// share is how much of whole the amount takes, by the resource of which it takes most.
func (c calculator) share(amount, whole yarn.Resource) float64 {
	if whole.MemoryMB <= 0 {
		return 0
	}
	share := float64(amount.MemoryMB) / float64(whole.MemoryMB)
	if c.countsCores && whole.VCores > 0 {
		share = max(share, float64(amount.VCores)/float64(whole.VCores))
	}
	return share
}

// roundUp goes to the next step. DefaultResourceCalculator makes any number of cores 1.
func (c calculator) roundUp(amount yarn.Resource) yarn.Resource {
	rounded := yarn.Resource{MemoryMB: nextStep(amount.MemoryMB, c.minimum.MemoryMB)}
	if c.countsCores {
		rounded.VCores = nextStep(amount.VCores, c.minimum.VCores)
	} else if rounded.MemoryMB > 0 {
		rounded.VCores = 1
	}
	return rounded
}

// normalize is the size of the container that a request gets.
func (c calculator) normalize(request, maximum yarn.Resource) yarn.Resource {
	return least(c.roundUp(most(request, c.minimum)), maximum)
}

func nextStep[N int32 | int64](n, step N) N { return (n + step - 1) / step * step }

func plus(a, b yarn.Resource) yarn.Resource {
	return yarn.Resource{MemoryMB: a.MemoryMB + b.MemoryMB, VCores: a.VCores + b.VCores}
}

func minus(a, b yarn.Resource) yarn.Resource {
	return yarn.Resource{MemoryMB: a.MemoryMB - b.MemoryMB, VCores: a.VCores - b.VCores}
}

func least(a, b yarn.Resource) yarn.Resource {
	return yarn.Resource{MemoryMB: min(a.MemoryMB, b.MemoryMB), VCores: min(a.VCores, b.VCores)}
}

func most(a, b yarn.Resource) yarn.Resource {
	return yarn.Resource{MemoryMB: max(a.MemoryMB, b.MemoryMB), VCores: max(a.VCores, b.VCores)}
}

// times rounds down, past the error that decimal fractions have in binary.
func times(a yarn.Resource, factor float64) yarn.Resource {
	const slack = 1e-6
	return yarn.Resource{
		MemoryMB: int64(float64(a.MemoryMB)*factor + slack),
		VCores:   int32(min(float64(a.VCores)*factor+slack, math.MaxInt32)),
	}
}
