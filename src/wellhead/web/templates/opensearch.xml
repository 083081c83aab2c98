<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ site_name[:16] }}</ShortName>
  <Description>{{ _("Search {name}", name=site_name) }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ base_url }}static/icon.svg</Image>
  <Url type="text/html" template="{{ base_url }}?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="{{ base_url }}api/suggest?format=opensearch&amp;q={searchTerms}"/>
</OpenSearchDescription>
