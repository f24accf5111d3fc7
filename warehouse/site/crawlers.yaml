# The AI crawlers of the views crawler_policy and crawler_blocking. Raise the version with every change.
# Facts hold what robots.txt says to every agent, so a new entry applies to stored sweeps at once.
# Tokens and operators agree with the list of ai-robots-txt/ai.robots.txt (MIT licence).
version: "2026-12"
crawlers:
  GPTBot: [OpenAI, training]
  ClaudeBot: [Anthropic, training]
  CCBot: [Common Crawl, training]
  # These two send no requests. They say what may be done with the pages that Googlebot and Applebot fetch.
  Google-Extended: [Google, training]
  Applebot-Extended: [Apple, training]
  meta-externalagent: [Meta, training]
  Bytespider: [ByteDance, training]
  Amazonbot: [Amazon, training]
  DeepSeekBot: [DeepSeek, training]
  cohere-training-data-crawler: [Cohere, training]
  OAI-SearchBot: [OpenAI, search]
  Claude-SearchBot: [Anthropic, search]
  PerplexityBot: [Perplexity, search]
  Applebot: [Apple, search]
  Amzn-SearchBot: [Amazon, search]
  meta-webindexer: [Meta, search]
  ChatGPT-User: [OpenAI, user]
  Claude-User: [Anthropic, user]
  Perplexity-User: [Perplexity, user]
  meta-externalfetcher: [Meta, user]
  MistralAI-User: [Mistral AI, user]
  DuckAssistBot: [DuckDuckGo, user]
  Amzn-User: [Amazon, user]
  Google-Agent: [Google, user]
