// Package cases has functions whose counts are known, in work_amd64.s, and benchmarks of them.
package cases

// Runs 2 * trips + 2 instructions, as does unwanted.
func work(trips int)
func unwanted(trips int)

// Straight code of 100 and of 600 cache lines, with 8 instructions in each, and then a return.
func small()
func large()
