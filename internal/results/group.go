package results

// GroupBy keeps groups, and the items in each, in order of first appearance.
func GroupBy[Item any, Key comparable](items []Item, key func(Item) Key) (groups [][]Item) {
	groupOf := map[Key]int{}
	for _, item := range items {
		k := key(item)
		i, seen := groupOf[k]
		if !seen {
			i = len(groups)
			groupOf[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
