package results

// Choices lists, by name, all that is known to set a run apart from another.
func (r Run) Choices() map[string]any {
	choices := map[string]any{}
	for name, value := range r.SettingsMap() {
		choices[name] = value
	}
	for name, value := range r.Labels {
		choices["labels."+name] = value
	}
	for _, name := range ChoiceColumns() {
		if value := ColumnNamed[Run](name).Value(&r); value != nil {
			choices[name] = value
		}
	}
	return choices
}

// ChoiceColumns are the columns among those.
func ChoiceColumns() (names []string) {
	for _, column := range Columns[Setup]() {
		if column.Name != "settings" && column.Name != "labels" {
			names = append(names, column.Name)
		}
	}
	names = append(names, "engine_version", "kv_cache_tokens", "gpu_name", "driver", "cuda", "machine")
	return append(names, "price_per_hour", "slo", "tool")
}
