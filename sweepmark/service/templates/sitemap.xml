<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for path in ("/", "/docs", "/reports", "/methodology", "/methodology?kind=package") %}
<url><loc>{{ state.origin }}{{ path }}</loc></url>
{% endfor %}
{% for kind, rubric in rubrics.items() %}
{% for name in rubric.checks %}
<url><loc>{{ state.origin }}/checks/{{ kind }}/{{ name }}</loc></url>
{% endfor %}
{% endfor %}
</urlset>
