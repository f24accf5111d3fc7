<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for path in ("/", "/docs", "/reports", "/verify", "/methodology") %}
<url><loc>{{ state.origin }}{{ path }}</loc></url>
{% endfor %}
{% for kind, rubric in rubrics.items() %}
{% if not loop.first %}
<url><loc>{{ state.origin }}/methodology?kind={{ kind }}</loc></url>
{% endif %}
{% for name in rubric.checks %}
<url><loc>{{ state.origin }}/checks/{{ kind }}/{{ name }}</loc></url>
{% endfor %}
{% endfor %}
</urlset>
