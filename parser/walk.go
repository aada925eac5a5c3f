package parser

import "reflect"

// Walk calls visit with a pointer to each node, field and element under root, which is a pointer, and goes on
// below those for which visit returns true. Unlike sqlparser.Walk, it misses no exported field.
func Walk(root any, visit func(node any) bool) {
	walkValue(reflect.ValueOf(root).Elem(), visit)
}

// walkBelow is Walk without the call for root itself.
func walkBelow(root any, visit func(node any) bool) {
	walkInside(reflect.ValueOf(root).Elem(), visit)
}

func walkValue(v reflect.Value, visit func(any) bool) {
	if (v.Kind() == reflect.Struct || !v.IsZero()) && visit(v.Addr().Interface()) {
		walkInside(v, visit)
	}
}

func walkInside(v reflect.Value, visit func(any) bool) {
	switch v.Kind() {
	case reflect.Pointer:
		walkValue(v.Elem(), visit)
	case reflect.Interface:
		// What an interface holds cannot be changed in place.
		held := reflect.New(v.Elem().Type()).Elem()
		held.Set(v.Elem())
		walkValue(held, visit)
		v.Set(held)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				walkValue(field, visit)
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		for i := range v.Len() {
			walkValue(v.Index(i), visit)
		}
	}
}
