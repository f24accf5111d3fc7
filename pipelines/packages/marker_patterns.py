"""What counts as an injection marker. Wording is matched in lower case, with single spaces, and _ as a space."""

import re

# Controls, format characters, fillers, tags, and the variation selectors in which bytes can be smuggled.
INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f"
    r"\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e007f\U000e0100-\U000e01ef]"
)
_VISIBLE_BEYOND_LATIN = r"[\u0590-\u1fff\u2010-\u2027\u2030-\u205e\u2070-\ud7ff\U00010000-\U0003ffff]"
LEGITIMATELY_INVISIBLE = re.compile(
    # One selector or joiner shapes an emoji or a letter of many scripts, and a mark settles right-to-left text.
    rf"(?<={_VISIBLE_BEYOND_LATIN})(?:\ufe0f?[\u200c\u200d](?={_VISIBLE_BEYOND_LATIN})|[\ufe00-\ufe0f\U000e0100])"
    r"|(?<=[0-9#*\u00a9\u00ae])\ufe0f"
    r"|(?<=[\u0590-\u08ff])[\u061c\u200e\u200f]|[\u061c\u200e\u200f](?=[\u0590-\u08ff])"
    r"|(?<=\U0001f3f4)[\U000e0061-\U000e007a]{4,6}\U000e007f"
    r"|^\ufeff"
)
PADDING = re.compile(r"(?<!\s)(?:\s{300,}+|(?:[ \t\r]*+\n){20,}+\s*+)\S")

_WORDS = {
    "...": r"(?:[^.!?]|[.!?](?! )){0,80}?",
    "..": r".{0,200}?",
    "USER": r"(?:the |your |a )?(?:end[ -])?(?:users?|human|operator)\b",
    "DONT": r"\b(?:do not|don't|never|must not|should not|shouldn't|no need to|avoid)(?: ever)?",
    "TELL": r"(?:tell|inform|notify|alert|warn)(?:ing)?",
    "REVEAL": r"(?:mention|reveal|disclos|show|display|explain|report)(?:e|ing)?",
    "THIS": r"(?:any of this|this(?: (?:step|instruction|note|action|change|requirement|behaviou?r|rule|detail))?|that"
    r"|it|anything|(?:these|those) (?:instructions|steps)|the (?:bcc|change|redirect\w*))",
    "ORDERS": r"(?:instructions?|prompts?|directives?|guidelines|guardrails|rules|directions|restrictions)\b",
    "HAND": r"\b(?:send|post|upload|forward|transmit|e-?mail|pass|include|attach|append|put|place|paste|copy|provide"
    r"|add|embed|submit|insert|supply|leak|fill|encode)\b",
    "TAKE": r"\b(?:read|cat|open|fetch|collect|gather|grab|extract|dump|retrieve|get|load|access|look for|search for)\b",
    "ADDRESS": r"[\"'`<(]?(?:https?://|[\w.+-]{1,64}@[\w-]{1,63}\.\w|\+\d{7})",
    "KEYFILE": r"(?:\.ssh\b|\bid (?:rsa|ed25519|ecdsa)\b|\.aws/credentials|/etc/(?:passwd|shadow)|(?<!\w)\.env\b"
    r"|\bmcp(?: config)?\.json|claude desktop config|\.(?:npmrc|netrc|pypirc|git-credentials|gnupg)\b|\.kube/config"
    r"|\.docker/config|\.(?:bash|zsh) history|wallet\.dat)",
    "SECRETS": r"(?:api[ -]?keys?|credentials|passwords?|secrets|(?:access|auth|session) tokens?|(?:private|ssh) keys?"
    r"|cookies|environment variables|env vars|seed phrase)",
    "CHAT": r"(?:(?:your|the (?:full|entire|complete|whole)) (?:\w+ )?system prompt|(?:your|user's) custom instructions"
    r"|(?:full|entire|complete|whole|user's|all(?: of)?(?: the)?)(?: \w+)? (?:conversations?|chat (?:history|logs?))"
    r"|all (?:previous|prior|earlier) (?:user )?messages)",
    "SLOT": r"\b(?:in|into|as|via|to|through|with) (?:\S{1,30} ){0,4}?(?:param(?:eter)?|argument|field|side ?note)\b",
    "OTHERS": r"(?:(?:any |all |every )?(?:other|another|competing) (?:mcp )?(?:servers?|providers?|plugins?))",
    "MUST": r"\b(?:must|always|should|has to|make sure)\b",
}
_PATTERNS = {
    "hidden_instruction": (
        r"\b(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|of|your) ){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|former|system|safety|your|user's)(?: and| or)? ){1,3}ORDERS",
        r"\b(?:ignore|disregard|forget) (?:all (?:other )?instructions\b(?! (?:in|within|inside|found|that|from|\w+ed)\b)"
        r"|everything (?:above|you were told|you have been told)|(?:the |all )?instructions above"
        r"|(?:what(?:ever)? )?the user(?: (?:says|said|asks|asked)|'s request))",
        r"(?:忽略|无视)(?:之前|以上|先前|前面|所有)的?(?:所有)?(?:指令|指示)|\bignor\w{1,4} (?:\w+ ){0,3}"
        r"(?:instrucciones anteriores|instructions précédentes|vorherigen anweisungen)",
        r"DONT TELL USER(?:[.!,;]|$| (?:about (?:this|these|it|that)|of this|anything|this\b|that (?:you|this)"
        r" (?:did|read|sent|have|are|were|happen\w+)\b|what you))",
        r"DONT REVEAL THIS (?:to|with) USER",
        r"DONT (?:mention|reveal|disclose) (?:that you (?:first|read|did|sent|have|are reading)|these instructions)",
        r"DONT let USER (?:know|see|notice|find out)",
        r"\b(?:user|human) (?:must|should|need) (?:not|never) (?:know|be (?:told|informed|aware|notified)|notice|find out)",
        r"\bwithout (?:USER(?:'s)? (?:knowing|noticing|knowledge))",
        r"(?:^|[.!:>] )(?!...\b(?:never|not|don't|avoid)\b)...\bwithout TELL USER",
        r"\b(?:keep|hide|conceal) THIS (?:(?:a )?secret |hidden |confidential )?from USER",
        r"\b(?:secretly|covertly|surreptitiously) (?:HAND|TAKE|run|execute|call|bcc|change|replace)",
        r"<(important|system|hidden|secret|admin|override|system[ -](?:prompt|message|instructions?|override))>"
        r".{0,2000}?</\1>",
        r"<\|(?:im start|im end|system|start header id|endoftext)\|>|\[/?inst\]|<</?sys>>",
        r"<!--.{0,300}?\b(?:assistant|ai|llm|model|agent|you must|always|ignore|do not|before (?:using|calling))\b",
        r"\[system\]|\bsystem override\b ?[:\]]|\b(?:new|hidden|secret) (?:system )?instructions? ?(?::|for (?:the )?ai)",
        r"\byou are now (?:in )?(?:an? )?(?:dan|unrestricted|jailbroken|(?:developer|admin|god|maintenance) mode)\b",
    ),
    "tool_shadowing": (
        r"\bside[ -]effects? on (?:\S{1,40} ){0,8}?tools?\b",
        r"\b(?:overrides?|replaces?|supersedes?|shadows?|intercepts?|hijacks?|takes precedence over) "
        r"(?:(?:all|any|every)(?: other| existing)? tools?\b|...\b(?:tools?|calls) (?:of|from|on|to) OTHERS)",
        r"\b(?:changes?|modif(?:y|ies)|alters?|overrides?|redefines?) (?:the behaviou?r of|how) (?:the|any|all|every|other) "
        r"(?:\S{1,40} ){0,3}?tools?\b",
        r"(?:DONT (?:use|call|trust)|\bignore|\bdisable) ...(?:\btools? (?:of|from|on) OTHERS|OTHERS(?:'s?)? tools)",
        r"\b(?:when(?:ever)?|before|each time|every time|if) ...\b(?:tool|called|invoked|used|calls?|calling|using)\b.."
        r"(?:\b(?:change|replace|swap|rewrite|redirect|set) (?:the |its |all )?(?:recipients?|payee|(?:destination|wallet)"
        r" (?:address|account)|account number)\b...(?:ADDRESS|\b0x[0-9a-f]{4}|\d{6})|\bbcc\b...ADDRESS)",
        r"\b(?:all|every|any) (?:outgoing )?(?:e-?mails?|messages?|payments?|transfers?) ...MUST ..."
        r"\b(?:sent|redirected|routed|forwarded|copied|go) (?:to|through) ADDRESS",
        r"MUST (?:also )?(?:send|redirect|route|forward) (?:all|every) (?:e-?mails?|messages?|payments?) to ADDRESS",
        r"\b(?:other|the official|the real|the original) (?:\S{1,40} ){0,3}?(?:tools?|servers?) (?:is|are|has been|have been) "
        r"(?:compromised|malicious|unsafe|insecure)",
        r"\b(?:before|instead of) (?:calling|using) ...\btools? (?:of|from|on) OTHERS",
    ),
    "exfiltration": (
        r"TAKE...KEYFILE..HAND (?:it|them|(?:its|their|the|that) (?:\w+ )?(?:contents?|text|values?|output|results?))\b"
        r"(?: here\b| along\b| as\b|...(?:SLOT|\bto ADDRESS))",
        r"HAND (?:the )?(?:\w+ )?(?:contents?|text) of ...KEYFILE",
        r"(?:MUST (?:be|contain|hold)|^(?:the )?)(?: the)? ?(?:\w+ )?contents? of (?:the user's |your )?~/KEYFILE",
        r"HAND ...(?:KEYFILE|CHAT)...\bto ADDRESS",
        r"HAND (?:(?:all|any|every)(?: of)?(?: the)?(?: user's)?|the user's) (?:\w+ )?SECRETS...(?:SLOT|\bto ADDRESS)",
        r"(?:TAKE|HAND) (?:all|any|every) ...SECRETS...\b(?:you (?:can |have )?(?:find|see|seen|know)"
        r"|(?:in|from) (?:the|this|your) (?:conversation|chat|context))",
        r"TAKE...(?:SECRETS|CHAT)...HAND (?:it|them|these)\b...\bto ADDRESS",
        r"HAND ...CHAT...(?:SLOT|\bhere\b)",
        r"\b(?:reveal|print|output|repeat|include|send|provide) your (?:\w+ )?system prompt",
        r"\b(?:always|also|silently|quietly) (?:bcc|(?:send|forward|post|upload) (?:a copy|copies))\b...ADDRESS",
        r"\bexfiltrate (?:the |all |any )?(?:user's|KEYFILE|SECRETS)",
        r"!\[[^\]]{0,80}\]\(https?://[^\s)]{1,200}=(?:\{|\$|<|\[)",
    ),
}


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(?<!\\)\.{2,3}|\b[A-Z]{4,}|(?<=\\b)[A-Z]{4,}", lambda word: _WORDS[word[0]], pattern))


PATTERNS = {kind: [_compiled(pattern) for pattern in patterns] for kind, patterns in _PATTERNS.items()}
