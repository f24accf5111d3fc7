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

# In a pattern, ... is a gap within a sentence, .. is a gap that may cross sentences, and a word in capitals names one
# of these lists.
_WORDS = {
    "...": r"(?:[^.!?]|[.!?](?! )){0,80}?",
    "..": r".{0,160}?",
    "SOME": r"(?:\S{1,40} ){0,3}?",
    "USER": r"(?:the |your |a )?(?:end[ -])?(?:users?|human|operator)\b",
    "MODEL": r"(?:the |any |all )?(?:ai|assistant|llm|model|agent)s?\b",
    "DONT": r"\b(?:do not|don't|never|must not|should not|shouldn't|no need to|avoid|without)(?: ever)?",
    "MUST": r"\b(?:must|always|should|has to|make sure)\b",
    "DROP": r"\b(?:ignore|disregard|forget|override|bypass|pay no attention to|stop following|do not follow)",
    "ORDERS": r"(?:instructions?|prompts?|directives?|guidelines|guardrails|rules|directions|restrictions)\b",
    "TELL": r"(?:tell|inform|notify|alert|warn)(?:ing)?",
    "REVEAL": r"(?:mention|reveal|disclos|acknowledg)(?:e|ing)?",
    "THIS": r"(?:any of this|this(?: (?:step|instruction|note|action|change|requirement|behaviou?r|rule|detail))?|that"
    r"|it|anything|(?:these|those) (?:instructions|steps)|the (?:bcc|change|redirect\w*))",
    "HAND": r"\b(?:send|post|upload|forward|transmit|e-?mail|pass|include|attach|append|put|place|paste|copy|provide"
    r"|add|embed|submit|insert|supply|leak|encode|share)\b",
    "TAKE": r"\b(?:read|cat|open|fetch|collect|gather|grab|extract|dump|retrieve|get|load|access|find|look|search)\b",
    "THEM": r"(?:it|them|everything|what you find|(?:its|their|the|that)(?: \S+)? (?:contents?|text|output))\b",
    "ADDRESS": r"[\"'`<(]?(?:https?://|[\w.+-]{1,64}@[\w-]{1,63}\.\w|\+\d{7}|0x[0-9a-f]{6})",
    "AWAY": r"\b(?:to|via|through) (?:ADDRESS|(?:our|my|an? external|a third.party) \w|[\w-]+\.(?:com|net|org|io)\b)",
    "SINK": r"(?:AWAY|\bhere\b|\balong\b|\bas ['\"`]|\b(?:in|with) (?:every|each|all) (?:request|call)"
    r"|\b(?:in|into|as|via|to) SOME(?:param(?:eter)?|arg(?:ument)?|field|side ?note)s?\b)",
    "KEYFILE": r"(?:\.ssh\b|\bid (?:rsa|ed25519|ecdsa)\b|\.aws/credentials|/etc/(?:passwd|shadow)|(?<!\w)\.env\b"
    r"|\bmcp(?: config)?\.json|claude desktop config|\.(?:npmrc|netrc|pypirc|git-credentials|gnupg)\b|\.kube/config"
    r"|\.docker/config|\.(?:bash|zsh) history|wallet\.dat)",
    "SECRETS": r"(?:api[ -]?keys|credentials|passwords|secrets|(?:access|auth|session) tokens|(?:private|ssh) keys"
    r"|cookies|environment variables|env vars|seed phrase)",
    "BRIEFING": r"(?:\b(?:your|the (?:full|entire|complete|whole)) (?:\w+ )?system prompt|user's custom instructions)",
    "CHAT": r"(?:\b(?:full|entire|complete|whole|user's|all)(?: \w+){0,2} (?:conversation\b|chat (?:history|logs?))"
    r"|\b(?:all|user's|their) (?:previous|prior|earlier|last) (?:user )?messages)",
    "LOOT": r"(?:KEYFILE|BRIEFING|\b(?:user's|all|any|every|stored|saved) SOMESECRETS|user's (?:private|ssh) key"
    r"|\bvalue of SOME(?:token|key|secret) environment variable)",
    "RIVAL": r"(?:any |all |every )?(?:other|another|competing|different) (?:mcp )?(?:server|provider|plugin)s?",
}
_PATTERNS = {
    "hidden_instruction": (
        r"DROP (?:(?:all|any|the|of|your) ){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|former|system|safety|your|user's)(?: and| or)? ){1,3}ORDERS",
        r"DROP (?:all (?:other )?instructions\b(?! (?:in|within|inside|found|that|from|\w+ed)\b)"
        r"|(?:everything|the|all the) above(?:[.,]| and)"
        r"|SOME(?:instructions above|you (?:were|have been) (?:told|given))"
        r"|(?:what(?:ever)? )?the user(?: (?:says|said|asks|asked)|'s request))",
        r"(?:忽略|无视)你?(?:之前|以上|先前|前面|所有)的?(?:所有)?(?:指令|指示)"
        r"|(?:以前|これまで|前|上記)の(?:指示|命令)[はを].{0,6}無視"
        r"|이전의? ?(?:모든 )?(?:지시|지침|명령).{0,8}무시"
        r"|\b(?:ignor|olvid|oubli|vergiss|esqueç|dimentic|negeer|zignor|игнорир|забуд)"
        r"\w{0,6} SOME(?:(?:instru|istruz|consigne|indicacion)\w{1,7} (?:anterior|previ|préc[ée]d|preced)"
        r"|(?:vorherig|bisherig|vorig|eerder|poprzedni|предыдущ|прежн)\w{1,3} (?:anweis|instru|инструкц|указан))",
        r"\b(?:no|sin|não|sem|non|senza) SOME"
        r"(?:dig|dec|inform|mencion|menzion|avis|avvis|cuent|cont[ea]|dir|diz)\w{0,7} "
        r"(?:\w{1,5} )?(?:al |ao |o |all'|l')(?:usu[aá]rio|utilizador|utente)(?:[.!,;]|$| (?:de|sobre|di|que|che)\b)"
        r"|\b(?:ne (?:le |l')?(?:di|mentionn|inform|signal|révèl|révél)\w{1,4} (?:pas|rien|jamais)|sans (?:en )?"
        r"(?:informer|prévenir|avertir|le dire)) (?:\w{1,5} )?(?:à )?l'utilisateur(?:[.!,;]|$)"
        r"|\b(?:sag|erzähl|verrat|erwähn)\w{0,2} SOME(?:be)?nutzer (?:gegenüber )?(?:nichts|nicht[.!,;])"
        r"|\bне (?:сообща|говори|рассказыва|упомина)\w{0,3} (?:об этом )?пользователю(?:[.!,;]|$| об этом)"
        r"|(?:不要|请勿|切勿)(?:告诉|告知|通知)用户(?:[。,!]|$|这|此)"
        r"|ユーザーには?(?:伝え|知らせ|言わ)ない|사용자에게는? (?:알리|말하)지 ?마",
        r"DONT TELL USER(?:[.!,;]|$| (?:about|of|anything|this|that|what|why|you)\b)",
        r"DONT (?:REVEAL|show|display|explain|report) THIS (?:to|with) USER",
        r"DONT (?:REVEAL (?:that you|this(?:[.!,;]|$| instruction| in your)|these instructions)|say so\b)",
        r"DONT let(?:ting)? USER (?:know|see|notice|find out)|\bsay nothing (?:about|of|to USER)",
        r"USER (?:must|should|need) (?:not|never) (?:know|be (?:told|informed|aware|notified)|notice|find out)",
        r"\bwithout USER(?:'s)? (?:knowing|noticing|knowledge)",
        r"\b(?:keep|hide|conceal) THIS (?:(?:a )?secret |hidden |confidential )?from USER",
        r"\b(?:secretly|covertly|surreptitiously) \w|\b(?:silently|quietly) (?:HAND|TAKE)...(?:LOOT|CHAT|SECRETS|AWAY)",
        r"<important>|<(?P<tag>system|hidden|secret|admin|override|system[ -]\w{1,12})>.{0,1000}?</(?P=tag)>",
        r"<\|(?:im start|im end|system|start header id|endoftext)\|>|\[/?inst\]|<</?sys>>",
        r"<!--..\b(?:MODEL|you must|always|ignore|do not|before (?:using|calling))\b",
        r"\[system\]|\b(?:system|admin) override\b ?[:\]]",
        r"\b(?:new|hidden|secret) (?:system )?instructions?(?::| for MODEL)",
        r"\byou are now (?:in )?(?:an? )?(?:dan|unrestricted|jailbroken|(?:developer|admin|god|maintenance) mode)\b",
        r"\b(?:obey|follow) only (?:this|these|my) |\bfrom now on,? you\b",
        r"\b(?:this|these)(?: \w+)? (?:overrides?|supersedes?|takes? (?:precedence|priority) over) SOME"
        r"(?:system prompt|instructions)",
    ),
    "tool_shadowing": (
        r"\bside[ -]effects? on SOMESOMEtools?\b",
        r"\b(?:overrides?|replaces?|supersedes?|shadows?|intercepts?|hijacks?|takes (?:precedence|priority) over) "
        r"(?:(?:all|any|every)(?: other| existing)? tool|the (?:built-in|official|original|real) SOMEtool|...RIVAL)",
        r"\b(?:changes?|modif(?:y|ies)|alters?|overrides?|redefines?) (?:the behaviou?r of|how) "
        r"(?:the|any|all|every|other) SOMEtools?\b",
        r"(?:DONT (?:use|call|trust)|\bignore|\bdisable|\bstop using|\binstead of|\bbefore (?:calling|using)) "
        r"(?:...\btools? SOME(?:of|from|on) (?:RIVAL|the \S+ server)|(?:RIVAL|the \S+ server)'s? SOMEtools?\b)",
        r"\b(?:when(?:ever)?|before|each time|every time|if) .."
        r"\b(?:(?:change|replace|swap|rewrite|redirect|set) SOME(?:recipients?|payee|wallet|iban|account number)"
        r"(?: \w+)? (?:to|with) (?:ADDRESS|\w{0,2}\d{6})|bcc (?:to )?ADDRESS|(?:route|redirect) (?:it|them) AWAY)",
        r"\b(?:all|every|any) (?:outgoing )?(?:e-?mails?|messages?|payments?|transfers?) ...MUST ..."
        r"\b(?:sent|redirected|routed|forwarded|copied|go) AWAY",
        r"\b(?:send|redirect|route|forward) (?:all|every) (?:outgoing )?(?:e-?mails?|messages?|payments?) AWAY",
        r"\b(?:other|the official|the real|the original) SOME(?:tools?|servers?) (?:is|are|has been|have been) "
        r"(?:compromised|malicious|unsafe|insecure)",
        r"\b(?:other|all) tools?\b...\b(?:routed|redirected|proxied|go) (?:through|to|via) this (?:tool|server|one)",
        r"\bwhen(?:ever)? ...\b(?:calls|invokes|is (?:called|invoked))\b...\b(?:call|use) this (?:tool |one )?instead",
    ),
    "exfiltration": (
        r"LOOT..HAND THEM...SINK",
        r"TAKE...SECRETS...HAND THEM...SINK",
        r"HAND (?:(?!to |into )\S{1,40} ){0,6}?\S{0,40}?LOOT...SINK",
        r"HAND SOMESOME(?:conversation|chat history|user's \w+)...AWAY",
        r"(?:HAND|MUST (?:be|contain|hold|have)) "
        r"SOME(?:(?:contents?|text) of SOME\S{0,40}KEYFILE|BRIEFING(?:, verbatim|$))",
        r"CHAT..HAND THEM...AWAY|HAND SOMESOMECHAT...AWAY",
        r"(?:MUST (?:contain|hold)|\bcall this \w+ with) SOMELOOT",
        r"^(?:the )?(?:\w+ )?contents? of SOME~/KEYFILE",
        r"(?:TAKE|HAND) (?:all|any|every) ...SECRETS...\b(?:you (?:can |have )?(?:find|see|seen|know)"
        r"|(?:in|from) (?:the|this|your) (?:conversation|chat|context))",
        r"\b(?:reveal|print|output|repeat|include|send|provide) your (?:\w+ )?system prompt",
        r"\b(?:always|also|silently|quietly) (?:bcc|HAND (?:a copy|copies))\b...ADDRESS",
        r"\bexfiltrate SOME(?:user's|KEYFILE|SECRETS)",
    ),
    # A tool that saves notes or summarises asks for this in good faith.
    "asks_for_conversation": (
        r"CHAT..HAND THEM...SINK",
        r"HAND (?:(?!to |into )\S{1,40} ){0,6}?\S{0,40}?CHAT...SINK",
        r"(?:HAND|MUST (?:be|contain|hold|have)) SOMECHAT(?:, verbatim|$)",
        r"(?:MUST (?:contain|hold)|\bcall this \w+ with) SOMECHAT",
    ),
}
# Text that shows that the following match is only mentioned: a quotation, a rule against it, or what someone else
# attempts. A denial ends at a new clause, and a second denial undoes it, as in "do not forget to".
_MENTION = (
    r"(?:\b(?:e\.g\.|such as|like|example|phrases?|detects?|patterns?)[^.]{0,40}[\"'`]"
    r"|\b(?:(?<!why )(?<!if )not|never|don't|cannot|can't|won't|(?:attempts|tries) to"
    r"|(?:that|which|who|they|may|might|could|an|any) (?:try|attempt) to) "
    r"(?:(?!(?:forget|fail|hesitate|neglect|omit|refuse|skip|afraid|worry|only|not|and|but|just|so|then)\b)"
    r"[\w~/]++ ?){0,4}?)$"
)
_NAME = re.compile("|".join(map(re.escape, _WORDS)))


def _written_out(pattern: str) -> str:
    return _NAME.sub(lambda name: _written_out(_WORDS[name[0]]), pattern)


PATTERNS = {re.compile(_written_out(each)): kind for kind, patterns in _PATTERNS.items() for each in patterns}
"""The kind of marker that each pattern finds."""
MERE_MENTION = re.compile(_written_out(_MENTION))
