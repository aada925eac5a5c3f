// Package fulltext ranks text as InnoDB's full-text search does. It keeps no index: a search reads
// the rows, so it works at any point in time and leaves no copy of a user's words to erase.
//
// Start with Parse, then Query.Count for each row, then Query.Rank.
package fulltext

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// InnoDB's default limits on a word's characters.
const (
	minWord = 3
	maxWord = 84
)

// stopwords are those of InnoDB's default list that are long enough to matter.
var stopwords = []string{"about", "are", "com", "for", "from", "how", "that", "the", "this", "und", "was", "what", "when", "where", "who", "will", "with", "www"}

// ErrSyntax means that a boolean query is malformed.
var ErrSyntax = errors.New("syntax error in the full-text query")

// Fold maps a word to a form that is the same for equal words, and keeps prefixes.
type Fold func(string) string

// term is a word, a prefix, a phrase or a group.
type term struct {
	operator byte // 0, or one of + - > < ~
	words    []string
	prefix   bool
	group    []*term
	rows     int // in how many rows Count found it
}

// Query is a parsed search.
type Query struct {
	terms []*term
	fold  Fold
	rows  int
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !inWord(r) })
}

func searchable(word string) bool {
	n := utf8.RuneCountInString(word)
	return n >= minWord && n <= maxWord && !slices.Contains(stopwords, strings.ToLower(word))
}

// Parse reads a search in natural language or in boolean mode.
func Parse(text string, boolean bool, fold Fold) (*Query, error) {
	q := &Query{fold: fold}
	if boolean {
		terms, rest, err := q.parseGroup(text, 0)
		if q.terms = terms; err == nil && rest != "" {
			err = ErrSyntax
		}
		return q, err
	}
	for _, word := range split(text) {
		words := []string{fold(word)}
		if searchable(word) && !slices.ContainsFunc(q.terms, func(t *term) bool { return slices.Equal(t.words, words) }) {
			q.terms = append(q.terms, &term{words: words})
		}
	}
	return q, nil
}

const maxGroupDepth = 32

// parseGroup reads terms up to a closing parenthesis, with which rest begins.
func (q *Query) parseGroup(text string, depth int) (terms []*term, rest string, err error) {
	var operator byte
	for text != "" && text[0] != ')' {
		r, size := utf8.DecodeRuneInString(text)
		t := &term{operator: operator}
		switch {
		case strings.ContainsRune("+-><~", r):
			if operator != 0 {
				return nil, "", ErrSyntax
			}
			operator, text = text[0], text[1:]
			continue
		case r == '@' || r == '(' && depth == maxGroupDepth:
			return nil, "", ErrSyntax
		case r == '(':
			if t.group, text, err = q.parseGroup(text[1:], depth+1); err != nil || text == "" {
				return nil, "", ErrSyntax
			}
			text = text[1:]
		case r == '"':
			var phrase string
			phrase, text, _ = strings.Cut(text[1:], `"`)
			if words := split(phrase); slices.ContainsFunc(words, searchable) {
				t.words = q.foldAll(words)
			}
		case inWord(r):
			after := strings.TrimLeftFunc(text, inWord)
			word := text[:len(text)-len(after)]
			if text, t.prefix = strings.CutPrefix(after, "*"); t.prefix || searchable(word) {
				t.words = []string{q.fold(word)}
			}
		default:
			text = text[size:]
			continue
		}
		if operator = 0; len(t.words)+len(t.group) > 0 {
			terms = append(terms, t)
		}
	}
	if operator != 0 {
		return nil, "", ErrSyntax
	}
	return terms, text, nil
}

func (q *Query) foldAll(words []string) []string {
	folded := make([]string, len(words))
	for i, word := range words {
		folded[i] = q.fold(word)
	}
	return folded
}

// document is a row's words, column by column, as written and folded.
type document struct{ written, folded [][]string }

func (q *Query) read(columns []string) (d document) {
	for _, text := range columns {
		words := split(text)
		d.written, d.folded = append(d.written, words), append(d.folded, q.foldAll(words))
	}
	return d
}

func (t *term) occurrences(d document) (n int) {
	for column, words := range d.folded {
		for i := 0; i+len(t.words) <= len(words); i++ {
			if t.prefix && strings.HasPrefix(words[i], t.words[0]) && searchable(d.written[column][i]) ||
				!t.prefix && slices.Equal(words[i:i+len(t.words)], t.words) {
				n++
			}
		}
	}
	return n
}

// Count adds a row to those that decide how rare each word is.
func (q *Query) Count(columns []string) {
	q.rows++
	count(q.terms, q.read(columns))
}

func count(terms []*term, d document) {
	for _, t := range terms {
		if t.group != nil {
			count(t.group, d)
		} else if t.occurrences(d) > 0 {
			t.rows++
		}
	}
}

// Rank returns a row's relevance: 0 if it does not match, and otherwise the sum over the terms of
// their occurrences times the square of their rarity.
func (q *Query) Rank(columns []string) float64 {
	rank, matches := q.rank(q.terms, q.read(columns))
	if !matches {
		return 0
	}
	return float64(float32(rank))
}

func (q *Query) rank(terms []*term, d document) (total float64, matches bool) {
	for _, t := range terms {
		rank, found := q.rankTerm(t, d)
		switch {
		case t.operator == '+' && !found, t.operator == '-' && found:
			return 0, false
		case !found:
		case t.operator == '~':
			total += rank - 1
		case t.operator == '<':
			total, matches = total+rank-1, true
		case t.operator == '>':
			total, matches = total+rank+1, true
		default:
			total, matches = total+rank, true
		}
	}
	return total, matches
}

func (q *Query) rankTerm(t *term, d document) (rank float64, found bool) {
	if t.group != nil {
		return q.rank(t.group, d)
	}
	// A word that is in every row still ranks above 0.
	rarity := math.Log10(max(float64(q.rows)/float64(max(t.rows, 1)), 1.0001))
	n := t.occurrences(d)
	return float64(n) * rarity * rarity, n > 0
}
