"""All that touches the outside: the spider, its download handler, the address guard and DNS."""
