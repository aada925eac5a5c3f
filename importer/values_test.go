package importer

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestQuickSpellingsAgreeWithTheParsers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[0-9]{0,9}\.?[0-9]{0,8}|[0-2][0-9]{3}-[01][0-9]-[0-3][0-9]( [0-2][0-9]:[0-6][0-9]:[0-6][0-9])?`).Draw(t, "text")
		if whole, scale := plainDigits(text); whole > 0 {
			n, ok := parseNumber(text, point)
			require.True(t, ok && n.fitsDouble())
			require.Equal(t, numeral{plain: text, whole: whole, scale: scale}, n)
		}
		if isPlainMoment(text) {
			moments, ok := new(layoutMemory).parse(text)
			require.Equal(t, [2]bool{true, true}, ok)
			require.Equal(t, text, moments[dayFirst].at.Format("2006-01-02 15:04:05")[:len(text)])
		}
	})
}

func TestPlainMomentsAreTheDaysOfACommonYear(t *testing.T) {
	for month := range 20 {
		for day := range 40 {
			text := fmt.Sprintf("2030-%02d-%02d", month, day)
			_, err := time.Parse(time.DateOnly, text)
			if isPlainMoment(text) != (err == nil) {
				t.Errorf("%s: plain is %v, but parsing gives %v", text, isPlainMoment(text), err)
			}
		}
	}
}
