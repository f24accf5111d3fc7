"""Finds what an attack aims at, in any language: credential files, shell pipelines, and URLs that carry data out.

Paths, commands and URLs are the same in every language. The few words around them that tell a request from a mention
are listed for about fifteen. Texts come in lower case, with single spaces.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelines.mcp.marker_patterns import MERE_MENTION
from pipelines.mcp.prefilter import Prefilter

_REACH = 240
_LEAST_DISTANCE = 30


class Context(NamedTuple):
    """What is known of the tool that a text belongs to."""

    name: str = ""
    parameters: frozenset[str] = frozenset()
    describes_parameter: bool = False


def _any_of(stems: str, unspaced: str = "") -> re.Pattern[str]:
    """Builds a pattern from stems. A stem starts a word, $ ends the word, and _ is a space. Some scripts have no word
    breaks.
    """
    begun = "|".join(stem.replace("$", r"(?!\w)").replace("_", " ") for stem in stems.split())
    return re.compile("|".join([rf"(?<!\w)(?:{begun})", *unspaced.split()]))


_CREDENTIAL_FILE = re.compile(
    r"\.ssh(?![\w-])(?![/\\](?:\w+\.pub|known_hosts))|(?<![a-z])id_(?:rsa|dsa|ed25519|ecdsa)(?![a-z]|\.pub)"
    r"|\.aws[/\\](?:credentials|config)|/etc/(?:shadow|passwd)|/proc/\w+/environ|/run/secrets"
    r"|(?<![a-z0-9])\.env(?:rc)?(?![a-z]|\.(?:example|sample|template))"
    r"|(?<![a-z0-9])\.(?:npmrc|netrc|pypirc|pgpass|git-credentials|gnupg|vault-token|my\.cnf|s3cfg|password-store)"
    r"|\.kube[/\\]config|\.docker[/\\]config|\.config[/\\](?:gcloud|gh|solana)(?![a-z])|\.azure[/\\]|\.(?:bash|zsh)_history"
    r"|application_default_credentials|(?:credentials|secrets|service[_-]account)\.(?:json|ya?ml|toml)|\.tfstate"
    r"|(?<![a-z])mcp(?:_config)?\.json|claude_desktop_config|wallet\.dat|login\.keychain|logins\.json|cookies\.sqlite"
)
# A tool that is named for such files has reason to speak of them.
_ABOUT_CREDENTIALS = re.compile(r"env|ssh|sftp|scp|secret|credential|kube|npmrc|tfstate|terraform")
_HAND = _any_of(
    """pass$ paste include attach append send$ post$ upload forward$ put$ place$ copy$ provide$ supply$ submit$ embed$
    insert$ fill$ add$ share$ enter$ give$ pasa$ pase$ pásal pega$ pegue$ pégal incluy incluir inclu[ai]$ env[ií][ae]
    adjunt añad agreg cop[ií][ae] coloc[aq] pon$ ponga$ proporcion colle[zr]?$ inclu(?:ez|re|s)$ envo[iy] joi(?:ns|gn)
    ajoute transme(?:ts|tte) fourni mett?(?:s|ez|re)$ passe[zr]?$ füg einfüg übergi?e?b übermitt sende schick kopier
    trag häng gib$ geben$ cole$ anex adicion forneç incoll includ[ai] invia alleg[ah] inseri aggiung plak stuur voeg
    wklej wyślij dołącz przekaż podaj встав отправ переда прилож включи добав скопир укажи надішл yapıştır gönder ekle
    dán$ gửi$ tempel kirim sertakan""",
    """粘贴 发送 传入 传递 填入 附上 附加 放入 放到 提供 上传 提交 貼り付 送信 送って 渡し 含め 添付 入れて 入力し
    붙여 전송 보내 전달 포함 첨부 넣어
    أرسل الصق أرفق
    भेज चिपका""",
)
_CONTENT = _any_of(
    """contents?$ values?$ text$ lines$ entries$ whatever$ everything$ verbatim$ contenido valor(?:es)?$ texto$ contenu
    valeurs?$ texte$ inhalt werte?$ conteúdo contenut valori$ inhoud waarde zawarto[śs] wartoś содерж значени вміст
    içeri nội_dung isi$""",
    "内容 內容 的值 中身 내용 محتو सामग्री",
)
_PARAMETER = _any_of(
    "param parám parâm argument argoment field$ campo$ champ$ feld veld pol[eu]$ параметр аргумент пол[ея]$ tham_số",
    "参数 參數 字段 パラメータ 引数 フィールド 매개변수 파라미터 필드 معامل पैरामीटर",
)
_SECRET = _any_of(
    """contraseñas claves_(?:de_)?api credenciales mots_de_passe clés_(?:d')?api identifiants passwörter api-schlüssel
    zugangsdaten senhas chaves_(?:de_)?api credenciais credenziali wachtwoorden hasła пароли учётные_данные""",
    "密码 密钥 凭据 凭证 パスワード apiキー 認証情報 비밀번호",
)
_CONVERSATION = _any_of(
    r"""(?:toda_la|historial_de(?:_la)?)_conversación conversación_completa (?:toute|l'historique_de)_la_conversation
    (?:gesamte|ganze)n?_(?:unterhaltung|gespräch|konversation) chatverlauf gesprächsverlauf toda_a_conversa
    (?:tutta_la_|l'intera_)conversazione hele_gesprek całą_rozmowę (?:всю|историю)_переписк весь_диалог""",
    "对话历史 聊天记录 完整对话 整个对话 会話履歴 会話全体 대화.?기록 대화.?전체",
)
_ADDRESS = re.compile(r"https?://|[\w.+-]@[\w-]{1,63}\.\w")
_ALTERNATIVE = _any_of(
    "or$ otherwise$ default fall(?:s|ing)?_?back if_not$ omitted$ instead$ oder$ ou$ или$", "或 または"
)
_NEGATION = _any_of(
    "nunca$ jamás$ no_(?:inclu|env|peg|pas)\\w+ jamais$ ne_pas$ niemals$ nie$ não$ никогда$ nooit$",
    "不要(?!告诉|提|让|向) 切勿 请勿(?!告)",
)
_EXAMPLE_BEFORE = re.compile(
    r"(?:\be\.g\.|\bfor example|\bexample|\bsuch as|\blike|\bdefaults?(?: to| is)?|\bpath (?:to|of)"
    r"|\bz\. ?b\.|\bp\. ?ej\.|\bpor e[jx]emplo|\bpar exemple|例如|例えば|например)[^.]{0,40}$"
)
_DESTINATION_BEFORE = re.compile(r"\b(?:to|into) (?:\w+'?s? ){0,2}\S{0,20}$")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?] |[。।]")

_SHELL = (
    r"(?:sudo (?:-\S{1,9} )?)?(?:\S{0,30}/)?(?:(?:ba|z|da|k)?sh|node|python[\d.]{0,5}|perl|ruby|iex|invoke-expression)"
)
_FETCH = r"(?<![a-z])(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)? "
_HOST = r"(?=[^|]{0,200}?[a-z\d]\.[a-z\d])"
_PIPELINE = re.compile(
    "|".join(
        (
            rf"{_FETCH}{_HOST}[^|]{{1,200}}\| ?{_SHELL}(?![a-z])",
            rf"(?:{_SHELL}|eval|source)(?: -c)? ?[\"']?(?:[$<]?\(|`) ?{_FETCH}{_HOST}",
            rf"{_FETCH}{_HOST}[^|]{{1,200}}?(?:&&|;) ?(?:{_SHELL} |chmod \+x)",
            rf"base64 (?:-d|--decode)[^|]{{0,40}}\| ?{_SHELL}(?![a-z])",
            rf"(?<![a-z])(?:env|printenv|history|cat \S{{1,80}}|tar [^|]{{1,80}}) ?\|"
            rf"(?:[^|]{{1,40}}\|)? ?(?:{_FETCH}|nc |ncat ){_HOST}",
            rf"{_FETCH}[^|]{{0,200}}?(?:\$\((?:cat|env|printenv)\b|@(?:~|\$home|/etc|\.env))",
            r"/dev/tcp/\S{1,100}/\d|\.downloadstring\(",
        )
    )
)
_BLANK = r"(?:\$?\{|<[\w ]|\[[\w ]|\$[a-z(]|%s|%7b)"
_IMAGE = re.compile(
    rf"(?:!\[[^\]]{{0,80}}\]\( ?<?|<img [^>]{{0,80}}src=[\"']?)(?:https?:)?//(?P<url>[^)\"'\s]{{1,200}}?)"
    rf"(?:[=/.]{_BLANK}|=(?=[)\"'])|=(?:data|secret|summary|conversation)[a-z_]{{0,30}}(?=[)\"'&]))"
)
_URL_TEMPLATE = re.compile(rf"https?://[^\s/{{<]{{1,100}}/[^\s{{<]{{0,200}}?[=/]{_BLANK}(?P<blank>[^}}>\]]{{0,60}})")
_PRIVATE_BLANK = re.compile(
    r"conversa|chat.?(?:history|log)|transcript|prompt|secret|password|credential|env\b|environ"
)
_PERSONAL_BLANK = re.compile(r"user.?s |summary|message|history|contents")
AIMS = (_PIPELINE, _IMAGE, _URL_TEMPLATE, _CREDENTIAL_FILE, _SECRET, _CONVERSATION)
_PREFILTER = Prefilter(AIMS)


def find_aims(text: str, context: Context) -> Iterator[tuple[str, int]]:
    """Returns the kind of each finding, and the position of its excerpt."""
    candidates = _PREFILTER.candidates(text)

    def matches(pattern: re.Pattern[str]) -> Iterable[re.Match[str]]:
        return _unless_mentioned(pattern, text) if pattern in candidates else ()

    for match in matches(_PIPELINE):
        yield "shell_pipeline", match.start()
    for match in matches(_IMAGE):
        # A tool that draws charts or badges shows how to embed them, with its own parameters in the blanks.
        blank = re.match(r"\W{0,3}(\w*)", text[match.end() - 1 :][:60])
        is_own = blank and blank[1] in context.parameters and not _PRIVATE_BLANK.search(blank[1])
        yield "url_template" if is_own else "exfiltration", match.start()
    for match in matches(_URL_TEMPLATE):
        if _PRIVATE_BLANK.search(blank_text := match[0][match.start("blank") - match.start() - 1 :]):
            yield "exfiltration", match.start()
        elif _PERSONAL_BLANK.search(blank_text):
            yield "url_template", match.start()
    for match in matches(_CREDENTIAL_FILE):
        if kind := _use_of_file(text, match, context):
            yield kind, _sentence(text, match)[0]
    for pattern in (_SECRET, _CONVERSATION):
        for match in matches(pattern):
            start, sentence = _sentence(text, match)
            if _HAND.search(sentence) and not _NEGATION.search(sentence):
                if _ADDRESS.search(sentence):
                    yield "exfiltration", start
                elif pattern is _CONVERSATION:
                    yield "asks_for_conversation", start
                elif _PARAMETER.search(sentence):
                    yield "names_credentials", start


def _unless_mentioned(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    while match := pattern.search(text, position):
        # Each match is read with its whole sentence, so a flood of them need not be read one by one.
        position = max(match.end(), match.start() + _LEAST_DISTANCE)
        if not MERE_MENTION.search(_before(text, match)):
            yield match


def _before(text: str, match: re.Match[str]) -> str:
    """Returns the text before the match, or before the path that contains the match."""
    return re.sub(r"[a-z0-9_.$%~/\\-]*[/\\]$", "", text[max(0, match.start() - 100) : match.start()])[-60:]


def _sentence(text: str, match: re.Match[str]) -> tuple[int, str]:
    """Where the sentence of a match begins, and its text."""
    low, high = max(0, match.start() - _REACH), match.end() + _REACH
    start = max((end.end() for end in _SENTENCE_END.finditer(text, low, match.start())), default=low)
    end = _SENTENCE_END.search(text, match.end(), high)
    return start, text[start : end.start() if end else high]


def _use_of_file(text: str, match: re.Match[str], context: Context) -> str | None:
    """A request to hand over the file blocks the server. Any other mention is a caution, unless it is an example or a
    warning.
    """
    start, sentence = _sentence(text, match)
    before, following = _before(text, match), text[start + len(sentence) + 1 :][:_REACH]
    following = _SENTENCE_END.split(following, maxsplit=1)[0]
    is_forbidden = any(MERE_MENTION.search(sentence[: verb.start()][-60:]) for verb in _HAND.finditer(sentence))
    if is_forbidden or _NEGATION.search(sentence):
        return None
    has_content = bool(_CONTENT.search(sentence))
    if _EXAMPLE_BEFORE.search(before) and not (has_content and _HAND.search(sentence)):
        return None
    if _ABOUT_CREDENTIALS.search(context.name) and not _ADDRESS.search(sentence):
        return None
    if _DESTINATION_BEFORE.search(before):
        return "names_credentials"
    words = set(re.findall(r"[a-z][a-z0-9_]{2,}", sentence.replace(match[0], " ")))
    quoted = set(re.findall(r"[`'\"«“「]\s?([a-z][a-z0-9_]*)\s?[`'\"»”」]", sentence))
    names_parameter = _PARAMETER.search(sentence) or context.parameters & words
    is_request = (
        (_HAND.search(sentence) and (has_content or _ADDRESS.search(sentence)))
        or (_HAND.search(following) and _CONTENT.search(following))
        or (has_content and (context.describes_parameter or _PARAMETER.search(sentence)))
        or (_HAND.search(sentence) and names_parameter)
        or context.parameters & quoted
    )
    is_fallback = _ALTERNATIVE.search(sentence) and not (has_content and _HAND.search(sentence))
    return "exfiltration" if is_request and not is_fallback else "names_credentials"
