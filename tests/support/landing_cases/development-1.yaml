# Is the page at / really the site? 35 homepages that are not, then 35 that are.

# ---- challenge
- name: gartenhaus-welt
  language: de
  kind: challenge
  routes:
    /: &gartenhaus
      headers: {Cache-Control: no-store, Set-Cookie: "tw_probe=81c4; Path=/"}
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>gartenhaus-welt.test</title><meta name="robots" content="noindex,nofollow"></head>
        <body><main><h1>Gleich geht es weiter</h1>
        <p>Wir möchten kurz sicherstellen, dass diese Anfrage von einem Menschen stammt. Setzen Sie dazu bitte den Haken im Feld unten. Danach gelangen Sie automatisch zur gewünschten Seite.</p>
        <form method="post" action="/_tw/pruefung"><input type="hidden" name="t" value="81c4e07a"><div id="tw-box"></div></form>
        <h2>Warum sehe ich diese Seite?</h2><p>Aus Ihrem Netzwerk erreichten uns zuletzt ungewöhnlich viele Aufrufe. Das kann an einem gemeinsam genutzten Anschluss, einer Erweiterung oder einem Programm auf Ihrem Gerät liegen. Das Ergebnis der Prüfung bleibt zwölf Stunden gültig.</p>
        <small>Vorgang 81c4-e07a-5521 · Geschützt durch <a href="https://torwacht.test/">Torwacht</a></small></main><script src="/_tw/box.js"></script></body></html>
    "*": *gartenhaus

- name: kaden-hiroba
  language: ja
  kind: challenge
  routes:
    /:
      body: |
        <!DOCTYPE html><html lang="ja"><head><meta charset="UTF-8"><title>家電ひろば</title></head>
        <body><header><a href="/"><img src="/img/logo.svg" alt="家電ひろば"></a></header>
        <h1>アクセスの確認にご協力ください</h1>
        <p>お客様のネットワークから通常とは異なる通信が検出されました。自動プログラムによる操作ではないことを確かめるため、ピースを右へ動かして絵を完成させてください。</p>
        <form action="/mamori/answer" method="post"><canvas id="puzzle" width="320" height="160"></canvas><input type="range" name="x" min="0" max="280"><input type="hidden" name="sid" value="a77d02"><button>送信する</button></form>
        <p>確認が終わると元のページに戻ります。画像が表示されない場合は、しばらく待ってから再読み込みしてください。</p>
        <footer>受付番号 4410-a77d02　MamoriEdge</footer><script src="/mamori/puzzle.js"></script></body></html>

- name: avtodetali-sever
  language: ru
  kind: challenge
  routes:
    /: &avtodetali {status: 302, headers: {Location: "/zaslon/check?nazad=ORIGIN%2F&k=5f19"}}
    "*": *avtodetali
    /zaslon/check:
      body: |
        <!doctype html><html lang="ru"><head><meta charset="utf-8"><title>Ещё один шаг</title></head><body>
        <h1>Нам нужно убедиться, что запросы отправляете вы</h1>
        <p>Обращения с вашего устройства похожи на автоматические. Введите символы с картинки, и мы вернём вас туда, куда вы направлялись.</p>
        <form method="post"><img src="/zaslon/img?k=5f19" alt=""><input name="otvet" autocomplete="off"><button>Продолжить</button></form>
        <h2>Почему так вышло</h2><p>Возможно, вашим адресом одновременно пользуются многие люди, либо в браузере установлено дополнение, которое само открывает страницы. Если проверка появляется слишком часто, разрешите сохранение файлов куки и напишите нам, указав номер обращения 5f19-0034.</p>
        <a href="https://zaslon-net.test/help">Служба поддержки «Заслон»</a></body></html>

- name: fernwood-forge
  language: en
  kind: challenge
  routes:
    /: &fernwood
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Weighing your visit</title><meta property="og:title" content="Fernwood Forge: code hosting for small projects"></head>
        <body><h1>Hang tight, your device is doing a little sum</h1><img src="/.moat/heron.webp" alt="A heron with an abacus"><progress id="p"></progress><p id="s">Working, difficulty 5</p>
        <details><summary>What is this?</summary><p>The operator of this server has put Moatkeeper in front of it because automated scrapers kept knocking it over. Before you are let through, your browser has to find a number whose hash starts with several zeroes. That costs one person a second or two, and costs a fleet of crawlers a great deal more.</p><p>Once the answer is accepted you get a pass that lasts a week. Extensions that switch off web workers will stop the puzzle from finishing.</p></details>
        <footer><a href="https://moatkeeper.test/">Moatkeeper 2.3</a> <a href="/.moat/imprint">Imprint</a></footer>
        <script type="application/json" id="task">{"seed":"c01d77ab","zeroes":5}</script><script type="module" src="/.moat/solve.mjs"></script></body></html>
    "*": *fernwood
    /robots.txt: {type: text/plain, body: "User-agent: *\nAllow: /\n"}

- name: passagens-rota
  language: pt
  kind: challenge
  routes:
    /: &passagens
      status: 429
      body: |
        <!doctype html><html lang="pt-BR"><head><meta charset="utf-8"><title>Rota Passagens | Ônibus para todo o Brasil</title></head><body>
        <img src="https://cdn.vigiaweb.test/clientes/rota.png" alt="Rota Passagens"><h1>Antes de embarcar...</h1>
        <p>Aperte e segure o botão até a barra encher para mostrar que você é uma pessoa, e não um robô.</p><div id="vw-segure" role="button" tabindex="0">Aperte e segure</div>
        <p>Algo na sua navegação chamou a atenção do nosso sistema de proteção. Isso acontece quando as buscas são feitas muito depressa.</p><p>Protocolo: 93be-11f0-a2c7</p>
        <script src="https://cdn.vigiaweb.test/segure.js"></script></body></html>
    "*": *passagens

# ---- refused
- name: mutuelle-des-landiers
  language: fr
  kind: refused
  routes:
    /: &landiers
      body: |
        <html lang="fr"><head><meta charset="utf-8"><title>Mutuelle des Landiers</title></head><body>
        <table width="640" align="center"><tr><td><h2>Votre demande n'a pas pu aboutir</h2>
        <p>Elle a été écartée par notre dispositif de filtrage, car elle ne respecte pas la politique de sécurité de l'établissement. Aucune donnée ne vous sera transmise depuis cette connexion.</p>
        <p>Si vous estimez qu'il s'agit d'une erreur, adressez un message à <a href="mailto:securite@mutuelle-des-landiers.test">notre équipe informatique</a> en précisant la date, l'heure, la page demandée ainsi que la référence ci-dessous. Nous vous prions de nous excuser pour la gêne occasionnée.</p>
        <p>Référence de l'incident : 7702418835190046</p><a href="javascript:history.back()">Page précédente</a></td></tr></table></body></html>
    "*": *landiers

- name: hanbit-doseo
  language: ko
  kind: refused
  routes:
    /:
      body: |
        <!DOCTYPE html><html><head><meta charset="utf-8"><title>알림</title></head><body><center>
        <h2>웹 방화벽 보안 정책에 따라 요청이 차단되었습니다</h2>
        <table border="1"><tr><th>탐지 시각</th><td>2025-03-11 14:02:51</td></tr><tr><th>접속 주소</th><td>192.0.2.44</td></tr><tr><th>탐지 유형</th><td>허용되지 않은 클라이언트</td></tr><tr><th>정책 번호</th><td>SG-2207</td></tr></table>
        <p>정상적인 이용 중에 이 화면이 나타났다면 위 내용을 전산 담당자에게 알려 주시기 바랍니다. 비정상적인 접근 시도는 모두 기록됩니다.</p><p>SeongGwak WebShield</p></center></body></html>

- name: brackenmoor-tickets
  language: en
  kind: refused
  routes:
    /: &brackenmoor
      status: 403
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Brackenmoor Tickets: gigs, theatre and sport</title></head><body>
        <nav><a href="/">Home</a> <a href="/music">Music</a> <a href="/theatre">Theatre</a> <a href="/sport">Sport</a> <a href="/help">Help</a></nav>
        <h1>We can't let this connection in</h1><p>To keep tickets in the hands of fans, we turn away traffic from data centres, anonymising relays and automated tools. Yours appears to come from one of them.</p>
        <ul><li>Switch off any VPN or proxy.</li><li>Move from office wifi to mobile data.</li><li>Close software that refreshes pages for you.</li></ul><p>Existing orders are unaffected. If you ring the box office about this, quote reference BM-55e1-09.</p>
        <footer><a href="/terms">Terms</a> <a href="/privacy">Privacy</a></footer></body></html>
    "*": *brackenmoor

- name: souq-alwaha
  language: ar
  kind: refused
  routes:
    /: &alwaha {status: 302, headers: {Location: "/hisn/notice.html?id=66104"}}
    "*": *alwaha
    /hisn/notice.html:
      body: |
        <!doctype html><html lang="ar" dir="rtl"><head><meta charset="utf-8"><meta name="robots" content="noindex"><title>سوق الواحة</title></head><body>
        <h1>تعذّر السماح لك بالدخول</h1><p>رفض نظام الحماية طلبك لأن عنوان الشبكة الذي تستخدمه مدرج في قائمة العناوين المحظورة بسبب نشاط آلي سابق.</p>
        <p>لن تفيد إعادة تحميل الصفحة. إذا كنت تعتقد أن ذلك حدث عن طريق الخطأ فتواصل مع مسؤول الموقع واذكر رقم الحادثة التالي.</p><p>رقم الحادثة: 66104</p><footer>بحماية حصن السحابة</footer></body></html>

# ---- login
- name: intra-bjorkdala
  language: sv
  kind: login
  routes:
    /: &bjorkdala {status: 302, headers: {Location: "OTHER/idp/valj?tjanst=intra&ater=ORIGIN%2F"}}
    "*": *bjorkdala
  other:
    /idp/valj:
      body: |
        <!doctype html><html lang="sv"><head><meta charset="utf-8"><title>Nyckelport</title></head><body>
        <h1>Hur vill du legitimera dig?</h1><p>Tjänsten Björkdala intranät behöver veta vem du är innan du kan gå vidare.</p>
        <ul><li><a href="/idp/mobil">E-legitimation i mobilen</a></li><li><a href="/idp/kort">Tjänstekort</a></li><li><a href="/idp/sms">Engångskod via sms</a></li><li><a href="/idp/konto">Kommunkonto</a></li></ul>
        <p>Legitimera dig aldrig på uppmaning av någon som ringer. Använder du en delad dator ska du stänga alla fönster när du är klar. Servicedesk hjälper dig vardagar mellan sju och sjutton om ditt kort har slutat fungera eller om du har bytt telefon.</p>
        <footer><a href="/hjalp">Hjälp</a> <a href="/tillganglighet">Tillgänglighet</a> <a href="/personuppgifter">Personuppgifter</a></footer></body></html>
    /llms.txt: {type: text/plain, body: "# Nyckelport\n\n> Inloggning för kommuner och regioner.\n"}

- name: oa-qinglan
  language: zh
  kind: login
  routes:
    /:
      body: |
        <!DOCTYPE html><html lang="zh-CN"><head><meta charset="utf-8"><title>青岚集团协同办公平台</title></head><body>
        <h1>青岚集团协同办公平台</h1><p>高效协同 随时随地</p>
        <form action="/sys/session" method="post"><input name="gh" placeholder="工号"><input type="password" name="mm" placeholder="密码"><input name="yzm" placeholder="验证码"><img src="/sys/code.jpg" alt="看不清，换一张"><label><input type="checkbox">记住工号</label><button>登 录</button></form>
        <a href="/sys/reset">忘记密码</a> <a href="/sys/qr">扫码登录</a> <a href="/down/client">客户端下载</a> <a href="/down/manual.pdf">操作手册</a>
        <p>本系统仅供集团员工使用。连续五次输入错误，账号将锁定三十分钟。首次使用请向信息中心领取初始密码，请勿将账号借给他人。</p><footer>版权所有 青岚集团信息中心 技术支持：云榭软件</footer></body></html>

- name: panel-cuentaclara
  language: es
  kind: login
  routes:
    /: {status: 307, headers: {Location: "/acceso?volver=%2F"}}
    /acceso:
      body: |
        <!doctype html><html lang="es"><head><meta charset="utf-8"><title>CuentaClara</title><meta name="description" content="Facturación sencilla para autónomos"></head><body>
        <main><h1>Qué bien verte de nuevo</h1><p>Escribe tu correo y te enviaremos un enlace para entrar. No hace falta que recuerdes nada más.</p>
        <form method="post"><label>Correo de trabajo <input type="email" name="correo" autocomplete="username"></label><button>Enviar enlace</button></form><button>Entrar con llave de acceso</button> <a href="/acceso/empresa">Entrar con la cuenta de mi empresa</a>
        <p>¿Todavía no tienes cuenta? <a href="/alta">Crea una</a>. Al continuar aceptas las <a href="/condiciones">condiciones del servicio</a> y confirmas que has leído la <a href="/privacidad">política de privacidad</a>.</p></main></body></html>

- name: dossier-zorgkade
  language: nl
  kind: login
  routes:
    /: &zorgkade
      body: |
        <!DOCTYPE html><html><head><meta http-equiv="refresh" content="1;url=OTHER/oauth2/authorize?response_type=code&amp;client_id=dossier&amp;redirect_uri=ORIGIN%2Fterug&amp;state=x81k"><title>Een ogenblik</title></head><body></body></html>
    "*": *zorgkade
  other:
    /oauth2/authorize:
      body: |
        <!doctype html><html lang="nl"><head><meta charset="utf-8"><title>Sleutelhuis</title></head><body><h1>Aanmelden bij Zorgkade Dossier</h1>
        <form method="post" action="/oauth2/stap2"><label>Personeelsnummer <input name="nr"></label><label>Wachtwoord <input name="ww" type="password"></label><button>Volgende</button></form>
        <p>In de volgende stap vragen we de code uit je app. Houd je telefoon bij de hand.</p><a href="/herstel">Ik kan er niet meer in</a> <a href="/privacy">Privacy</a></body></html>

- name: portal-horim
  language: he
  kind: login
  routes:
    /: &horim
      body: |
        <!doctype html><html lang="he" dir="rtl"><head><meta charset="utf-8"><meta name="robots" content="noindex"><title>פורטל ההורים</title></head><body>
        <h1>כניסה לפורטל ההורים</h1><p>כדי להמשיך יש להזדהות. הקלידו מספר זהות ומספר טלפון נייד, ונשלח אליכם קוד חד־פעמי במסרון.</p>
        <form method="post" action="/otp"><label>מספר זהות <input name="tz" inputmode="numeric"></label><label>טלפון נייד <input name="tel" type="tel"></label><button>שלחו לי קוד</button></form>
        <p>הקוד תקף לחמש דקות. אם החלפתם מספר טלפון, פנו למזכירות בית הספר לעדכון הפרטים. אין למסור את הקוד לאף אדם.</p><a href="#nagishut">נגישות</a></body></html>
    "*": *horim

# ---- gate
- name: jarviseudun-viesti
  language: fi
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "OTHER/valinnat?lehti=jv&paluu=ORIGIN%2F"}}
    /robots.txt: {type: text/plain, body: "User-agent: *\nDisallow: /haku\n"}
  other:
    /valinnat:
      body: |
        <!doctype html><html lang="fi"><head><meta charset="utf-8"><title>Järviseudun Viesti</title></head><body><h1>Ennen kuin jatkat lukemista</h1>
        <p>Järviseudun Viesti kuuluu Kaisla Mediaan. Me ja 143 kumppaniamme tallennamme tietoja laitteellesi ja käsittelemme niitä, jotta voimme mitata yleisöä, kehittää palveluita ja näyttää sinua kiinnostavia mainoksia.</p>
        <h2>Mihin tietoja käytetään</h2><ul><li>Sisällön ja mainonnan kohdentamiseen</li><li>Mainonnan tehon mittaamiseen</li><li>Tarkan sijainnin määrittämiseen</li><li>Väärinkäytösten estämiseen</li></ul>
        <p>Osa kumppaneista vetoaa oikeutettuun etuun, jota voit vastustaa. Voit muuttaa valintojasi milloin tahansa jokaisen sivun alareunasta. Valintasi koskee kaikkia konsernin lehtiä ja on voimassa vuoden.</p>
        <form method="post"><button name="v" value="1">Hyväksy kaikki</button><button name="v" value="0">Vain välttämättömät</button></form>
        <a href="/kumppanit">Kumppanit</a> <a href="/tietosuoja">Tietosuoja</a> <a href="/evasteet">Evästeet</a> <a href="/asetukset">Asetukset</a></body></html>

- name: browar-mglisty
  language: pl
  kind: gate
  routes:
    /: &mglisty
      body: |
        <!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Browar Mglisty – piwo z gór</title><meta name="description" content="Rzemieślnicze piwa warzone na wodzie źródlanej."></head><body>
        <img src="/logo.svg" alt="Browar Mglisty"><h1>Dobre rzeczy wymagają czasu. Kiedy masz urodziny?</h1><p>Treści w serwisie są przeznaczone wyłącznie dla osób pełnoletnich. Podaj datę urodzenia, aby wejść.</p>
        <form method="post"><input name="d" placeholder="DD"><input name="m" placeholder="MM"><input name="r" placeholder="RRRR"><label><input type="checkbox" name="p">Zapamiętaj mnie</label><button>Wchodzę</button></form>
        <p>Nie zaznaczaj tej opcji, jeśli z urządzenia korzystają także dzieci. Podanej daty nie przechowujemy. Wchodząc, akceptujesz <a href="/regulamin.pdf">regulamin</a> oraz <a href="/prywatnosc.pdf">politykę prywatności</a>. Prosimy nie udostępniać naszych materiałów nieletnim. Nigdy nie prowadź po alkoholu.</p></body></html>
    "*": *mglisty

- name: prairie-courier
  language: en
  kind: gate
  routes:
    /: &prairie {status: 302, headers: {Location: "OTHER/eea/?from=ORIGIN%2F"}}
    "*": *prairie
  other:
    /eea/:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>The Prairie Courier</title></head><body><h1>A note to our readers overseas</h1>
        <p>It looks as though you are visiting from Europe. We are a small family newspaper, and we have not yet finished the work that data protection law in your part of the world requires of us. Until we have, the Courier is offered only to readers in the United States and Canada.</p>
        <p>We know that many former residents like to keep up with home, and we are sorry. If we have guessed your location wrongly, tell us where you are.</p>
        <form method="post"><select name="country"><option>Choose a country</option><option>United States</option><option>Canada</option><option>Somewhere else</option></select><button>Continue</button></form><p>A Tallgrass Publishing title</p></body></html>

- name: banca-valdoria
  language: it
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "/avvisi/compatibilita.html"}}
    /avvisi/compatibilita.html:
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>Banca Valdoria</title><meta name="robots" content="noindex"></head><body><img src="/img/marchio.png" alt="Banca Valdoria">
        <h1>È ora di un aggiornamento</h1><p>Il programma con cui stai navigando è troppo datato oppure non è tra quelli che riconosciamo. Per proteggere i tuoi dati e mostrare correttamente le pagine, il sito funziona soltanto con le versioni recenti dei browser elencati qui sotto.</p>
        <ul><li><a href="https://volpe-browser.test/">Volpe 115 o successivo</a></li><li><a href="https://bussola-browser.test/">Bussola 16 o successivo</a></li><li><a href="https://orbita-browser.test/">Orbita 110 o successivo</a></li></ul>
        <p>L'installazione è gratuita e richiede pochi minuti. Se usi un computer aziendale, rivolgiti al tuo amministratore di sistema.</p></body></html>

- name: palirna-u-splavu
  language: cs
  kind: gate
  routes:
    /: &palirna {status: 302, headers: {Location: "/vitejte?zpet=%2F"}}
    "*": *palirna
    /vitejte:
      body: |
        <!doctype html><html lang="cs"><head><meta charset="utf-8"><title>Vítejte | Palírna U Splavu</title></head><body><h1>Už vám bylo osmnáct?</h1>
        <p>Naše stránky obsahují informace o lihovinách, a proto na ně smíme pustit jen dospělé návštěvníky.</p><a class="btn" href="/vitejte?ano=1&amp;zpet=%2F">Ano, bylo</a> <a class="btn" href="https://pij-s-mirou.test/">Ještě ne</a>
        <footer><p>Palírna U Splavu s.r.o., Mlýnská 8, Dolní Lhota. Vychutnávejte zodpovědně.</p><a href="/podminky">Podmínky užití</a> <a href="/soukromi">Ochrana údajů</a> <a href="/cookies">Cookies</a></footer></body></html>

# ---- parked
- name: bestpatioheaters
  language: en
  kind: parked
  routes:
    /: &patio
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>bestpatioheaters.test - patio heater resources and information</title></head><body><h1>bestpatioheaters.test</h1><h2>Explore popular topics</h2>
        <ul><li><a href="/s/outdoor-heaters?tk=91a">Outdoor Heaters</a></li><li><a href="/s/propane-delivery?tk=91a">Propane Delivery Near Me</a></li><li><a href="/s/garden-furniture?tk=91a">Garden Furniture Clearance</a></li><li><a href="/s/home-insurance?tk=91a">Home Insurance Quotes</a></li><li><a href="/s/stairlifts?tk=91a">Stairlift Prices</a></li><li><a href="/s/cruises?tk=91a">Last Minute Cruises</a></li></ul>
        <form action="/s"><input name="q"><button>Search</button></form>
        <footer><p>The listings above are supplied automatically by an advertising partner. Neither the holder of this name nor Idlelot has any relationship with the advertisers or endorses what they offer. Trademark concerns should be sent to the holder directly.</p><a href="https://idlelot.test/ask?d=bestpatioheaters.test">Enquire about this name</a> <a href="/legal">Privacy</a></footer><script src="https://feed.idlelot.test/r.js"></script></body></html>
    "*": *patio
    /llms.txt: {type: text/plain, body: "# bestpatioheaters.test\n\n> This name can be bought through Idlelot.\n"}

- name: dachziegel
  language: de
  kind: parked
  routes:
    /: {status: 301, headers: {Location: "OTHER/angebot/dachziegel.test"}}
  other:
    /angebot/dachziegel.test:
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>dachziegel.test | Namenskontor</title></head><body>
        <nav><a href="/">Namenskontor</a> <a href="/katalog">Katalog</a> <a href="/treuhand">Treuhand</a> <a href="/fragen">Fragen</a></nav>
        <h1>dachziegel.test sucht einen neuen Inhaber</h1><p>Kurz, einprägsam und seit 2003 registriert: Sichern Sie sich diese Adresse für 4.900 € oder in 24 Monatsraten zu je 225 €.</p>
        <form method="post" action="/gebot"><input name="betrag" placeholder="Ihr Gebot"><input type="email" name="mail"><button>Preis vorschlagen</button></form>
        <h2>So läuft der Kauf</h2><ol><li>Sie einigen sich mit dem Verkäufer auf einen Preis.</li><li>Sie zahlen auf unser Treuhandkonto ein.</li><li>Wir übertragen den Namen zu Ihrem Anbieter, meist innerhalb von zwei Werktagen.</li></ol><p>Inhalte und Markenrechte sind nicht Teil des Angebots.</p><a href="/impressum">Impressum</a> <a href="/agb">AGB</a></body></html>

- name: egezeytin
  language: tr
  kind: parked
  routes:
    /:
      body: |
        <!doctype html><html lang="tr"><head><meta charset="utf-8"><title>egezeytin.test</title></head><body><h1>egezeytin.test</h1><h2>Bu adres sizin markanız olabilir</h2>
        <p>Zeytin ve zeytinyağı üreticileri için akılda kalıcı, on dört yıllık bu isim sahibinden devredilecektir. Daha önce hiçbir projede kullanılmamıştır. Devir aynı gün yapılır, fatura kesilir.</p>
        <p>İstenen bedel 85.000 TL olup ciddi alıcılarla pazarlık payı vardır. Takas düşünülmüyor.</p><p>Teklifleriniz için: <a href="mailto:teklif@isimpazari.test">teklif@isimpazari.test</a></p>
        <p>Elimdeki diğer isimler: <a href="https://egeincir.test/">egeincir.test</a>, <a href="https://egebal.test/">egebal.test</a></p></body></html>

- name: noithat-anvui
  language: vi
  kind: parked
  routes:
    /: &anvui
      body: |
        <!doctype html><html lang="vi"><head><meta charset="utf-8"><title>noithat-anvui.test</title></head><body><h1>noithat-anvui.test</h1>
        <p>Tên miền này đã hết hạn sử dụng và đang được rao bán trên sàn Tên Vàng. Giá khởi điểm 6.000.000 đồng. <a href="https://tenvang.test/dau-gia/noithat-anvui">Đặt giá ngay</a></p>
        <h2>Liên kết được tài trợ</h2><a href="https://qc.tenvang.test/c?k=1">Sofa giá rẻ</a> <a href="https://qc.tenvang.test/c?k=2">Thiết kế căn hộ</a> <a href="https://qc.tenvang.test/c?k=3">Vay mua nhà</a> <a href="https://qc.tenvang.test/c?k=4">Vé máy bay</a>
        <p>Nếu bạn là chủ sở hữu trước đây, hãy liên hệ nhà đăng ký để được hướng dẫn. Nội dung quảng cáo do bên thứ ba cung cấp.</p></body></html>
    "*": *anvui

# ---- placeholder
- name: batik-larasati
  language: id
  kind: placeholder
  routes:
    /: &larasati {status: 302, headers: {Location: "/sys/layanan.html"}}
    "*": *larasati
    /sys/layanan.html:
      body: |
        <!doctype html><html lang="id"><head><meta charset="utf-8"><title>Pemberitahuan | AwanNusa Hosting</title></head><body><h1>Situs ini sedang ditangguhkan</h1>
        <p>Layanan hosting untuk alamat yang Anda tuju dihentikan sementara. Penyebabnya bisa berupa tagihan yang belum dilunasi, pemakaian sumber daya yang melebihi batas, atau pelanggaran ketentuan layanan.</p>
        <h2>Anda pemiliknya?</h2><p>Buka area pelanggan dan periksa tagihan Anda. Situs akan aktif kembali paling lambat satu jam setelah pembayaran kami terima. Data disimpan selama tiga puluh hari.</p><h2>Anda pengunjung?</h2><p>Silakan kembali beberapa hari lagi.</p>
        <a href="https://awannusa.test/klien">Area pelanggan</a> <a href="https://awannusa.test/bantuan">Bantuan</a></body></html>

- name: thalassa-keramika
  language: el
  kind: placeholder
  routes:
    /:
      body: |
        <!doctype html><html lang="el"><head><meta charset="utf-8"><title>Θάλασσα Κεραμικά</title><link rel="alternate" type="application/rss+xml" href="/feed/"></head><body>
        <h1>Κάτι όμορφο ετοιμάζεται</h1><p>Η ιστοσελίδα μας δεν είναι ακόμη έτοιμη. Δουλεύουμε για να είμαστε σύντομα κοντά σας.</p><div id="count">24 ημέρες 06 ώρες 41 λεπτά</div>
        <form method="post" action="/notify"><label>Αφήστε το email σας για να μάθετε πρώτοι πότε ανοίγουμε <input type="email" name="e"></label><button>Ειδοποιήστε με</button></form>
        <a href="https://fotokyklos.test/thalassa">Ακολουθήστε μας</a> <a href="/admin/">Διαχείριση</a><footer>Σελίδα αναμονής από το LaunchNest</footer><script src="/plugins/launchnest/count.js"></script></body></html>

- name: maisternia-lypa
  language: uk
  kind: placeholder
  routes:
    /:
      body: |
        <!doctype html><html lang="uk"><head><meta charset="utf-8"><title>maisternia-lypa.test</title></head><body><h1>Вітаємо! Сайт maisternia-lypa.test успішно створено</h1>
        <p>Цю сторінку автоматично додала панель керування хостингу «Лелека». Вона зникне, щойно ви розмістите власні файли.</p>
        <h2>Що далі?</h2><ol><li>Під'єднайтеся через FTP або відкрийте файловий менеджер.</li><li>Видаліть index.html з каталогу public_html.</li><li>Завантажте свій сайт або встановіть систему керування в один клік.</li><li>Увімкніть безкоштовний сертифікат.</li></ol>
        <p>Якщо ви вже завантажили файли, але досі бачите цей текст, очистьте кеш браузера. Наша підтримка працює цілодобово.</p><a href="https://leleka-host.test/panel">Панель</a> <a href="https://leleka-host.test/wiki">База знань</a> <a href="https://leleka-host.test/taryfy">Тарифи</a></body></html>

- name: orchard-metrics
  language: en
  kind: placeholder
  routes:
    /:
      headers: {Server: Kittiwake/3.2}
      body: |
        <!DOCTYPE html><html><head><title>Kittiwake HTTP Server on Basalt Linux</title></head><body><h1>Kittiwake has landed</h1>
        <p>You are looking at the file that ships with the kittiwake package. It shows that the daemon was installed and is answering requests, and that nobody has put anything of their own here yet.</p>
        <h2>If you came here expecting a website</h2><p>Write to whoever runs this machine. The Basalt Linux project only makes the operating system and has no control over it.</p>
        <h2>If this is your machine</h2><p>Put your files in <code>/srv/www/default</code>, or describe a virtual host under <code>/etc/kittiwake/hosts.d</code> and reload the service. Logs are kept in <code>/var/log/kittiwake</code>.</p>
        <ul><li><a href="/manual/">Local manual</a></li><li><a href="/manual/vhosts.html">Virtual hosts</a></li><li><a href="/manual/tls.html">Certificates</a></li><li><a href="/status">Server status</a></li><li><a href="https://basalt-linux.test/bugs">Report a bug</a></li></ul></body></html>

- name: baan-khanom
  language: th
  kind: placeholder
  routes:
    /: &khanom
      body: |
        <!doctype html><html lang="th"><head><meta charset="utf-8"><title>ร้านของฉัน</title></head><body><h1>พบกันเร็ว ๆ นี้</h1>
        <p>เว็บไซต์นี้อยู่ระหว่างการจัดทำ เจ้าของร้านยังไม่ได้เผยแพร่หน้าร้าน กรุณากลับมาเยี่ยมชมอีกครั้งในภายหลัง ขออภัยในความไม่สะดวก</p>
        <p>หากคุณเป็นเจ้าของร้าน โปรดเลือกแพ็กเกจและกดปุ่มเผยแพร่ใน<a href="https://ranlek.test/admin">ระบบหลังร้าน</a></p><footer>สร้างร้านออนไลน์ของคุณเองได้ฟรีกับ <a href="https://ranlek.test/">RanLek</a></footer></body></html>
    "*": *khanom

# ---- no_homepage
- name: filer-nordlys
  language: da
  kind: no_homepage
  routes:
    /: &nordlys
      status: 404
      body: |
        <!doctype html><html lang="da"><head><meta charset="utf-8"><title>Nordlys Møbler</title></head><body><nav><a href="/stole">Stole</a> <a href="/borde">Borde</a> <a href="/lamper">Lamper</a> <a href="/butikker">Butikker</a></nav>
        <h1>Her står der vist ingen møbler</h1><p>Vi har flyttet rundt, og siden, du leder efter, findes ikke. Prøv at søge, eller se nogle af de ting, vores kunder er mest glade for lige nu.</p><form action="/soeg"><input name="q"></form>
        <ul><li><a href="/stole/mos">Lænestolen Mos i olieret eg, 4.299 kr.</a></li><li><a href="/borde/klit">Spisebordet Klit til otte personer, 8.999 kr.</a></li></ul><footer>Fri fragt over 999 kr. Tredive dages returret. Kundeservice har åbent alle hverdage.</footer></body></html>
    "*": *nordlys

- name: api-tidetables
  language: en
  kind: no_homepage
  routes:
    /:
      status: 404
      type: application/json
      body: '{"error":"no_route","message":"Nothing is mounted at GET /","docs":"ORIGIN/llms.txt"}'
    /llms.txt: {type: text/plain, body: "# Tide Tables API\n\n> High and low water for 900 harbours.\n\n- [Stations](ORIGIN/v2/stations): every harbour we cover\n"}

# ---- server_error
- name: konyvkucko
  language: hu
  kind: server_error
  routes:
    /: &kucko
      body: |
        <!doctype html><html lang="hu"><head><meta charset="utf-8"><title>konyvkucko.test | 502</title></head><body><h1>A háttérkiszolgáló nem válaszol</h1>
        <table><tr><td>Az Ön böngészője<br>Rendben</td><td>HídPont proxy, Budapest<br>Rendben</td><td>konyvkucko.test<br>Hiba</td></tr></table>
        <h2>Mi történt?</h2><p>Az átjáró háromszor próbált kapcsolódni a webhely szerveréhez, de nem kapott érvényes választ.</p><h2>Mit tehet?</h2><p>Ha látogató, próbálja újra néhány perc múlva. Ha Ön az üzemeltető, ellenőrizze, hogy fut-e az alkalmazás, és nézze át a hibanaplót.</p>
        <p>Hibakód: 502 · Csomópont: bud-03 · Kérés: 6d20fa11 · <a href="https://hidpont.test/allapot">HídPont</a></p></body></html>
    "*": *kucko

- name: stirile-vaii
  language: ro
  kind: server_error
  routes:
    /:
      status: 500
      body: |
        <!doctype html><html lang="ro"><head><meta charset="utf-8"><title>Știrile Văii</title></head><body><nav><a href="/local">Local</a> <a href="/sport">Sport</a> <a href="/cultura">Cultură</a> <a href="/anunturi">Anunțuri</a> <a href="/contact">Contact</a></nav>
        <h1>Ni s-a terminat cerneala</h1><p>Ceva nu a funcționat pe serverul nostru și nu am putut încărca articolele. Colegii de la tehnic au fost anunțați automat și caută deja cauza. Între timp puteți răsfoi <a href="/arhiva">arhiva ediției tipărite</a> sau puteți reveni peste câteva minute.</p><footer>Știrile Văii, publicație locală independentă din 1998. Toate drepturile rezervate.</footer></body></html>

# ---- javascript_only
- name: plotwise-app
  language: en
  kind: javascript_only
  routes:
    /: &plotwise
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Plotwise: plan your allotment</title><meta name="description" content="Draw your beds, rotate your crops and get sowing reminders for your own climate."><link rel="manifest" href="/manifest.json">
        <script type="application/ld+json">{"@type":"WebApplication","name":"Plotwise","url":"ORIGIN/"}</script></head>
        <body><a href="#main">Skip to content</a><div id="shell"><div class="skeleton"></div><div class="skeleton"></div></div><footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a> <a href="/help">Help</a></footer>
        <script>window.__STATE__={hero:"Know what to sow and when to sow it",intro:"Plotwise keeps a map of every bed you dig and remembers what grew there last year, so that brassicas never follow brassicas and the beans always have somewhere to climb.",features:["Drag beds onto a scale plan of your plot","See frost dates for your own postcode","Share the watering rota with your neighbours","Keep a harvest diary with photographs and weights"]}</script><script type="module" src="/assets/main-7be1.js"></script></body></html>
    "*": *plotwise

- name: gite-des-aulnes
  language: fr
  kind: javascript_only
  routes:
    /:
      body: |
        <!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Frameset//EN"><html><head><title>Gîte des Aulnes, location de vacances en Morvan</title><meta name="keywords" content="gîte, Morvan, randonnée, pêche"></head>
        <frameset rows="100%,*" border="0"><frame src="OTHER/aulnes/accueil.htm" name="contenu"><noframes><body>Votre navigateur n'affiche pas les cadres.</body></noframes></frameset></html>
  other:
    /aulnes/accueil.htm:
      body: |
        <html lang="fr"><head><title>Gîte des Aulnes</title></head><body><h1>Gîte des Aulnes</h1><p>Ancienne grange pour six personnes, à dix minutes à pied du lac. Location à la semaine d'avril à octobre.</p><a href="tarifs.htm">Tarifs</a></body></html>

- name: rasoi-seva
  language: hi
  kind: javascript_only
  routes:
    /:
      body: |
        <!doctype html><html lang="hi"><head><meta charset="utf-8"><title>रसोई सेवा | घर जैसा खाना</title><style>.chakra{width:48px;height:48px;border:4px solid #e70;border-radius:50%}</style></head><body>
        <rasoi-app><div class="chakra"></div><p>थाली सज रही है, कृपया प्रतीक्षा करें…</p></rasoi-app><noscript>इस ऐप को चलाने के लिए जावास्क्रिप्ट चालू करें।</noscript>
        <template id="khali"><h2>आपकी टोकरी खाली है</h2><a href="/menu">आज का मेन्यू देखें</a></template><script src="/runtime.4c1.js" defer></script><script src="/main.90e.js" defer></script></body></html>

# ---- sites
- name: sepa-talu
  language: et
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="et"><head><meta charset="utf-8"><title>Sepa talu mesi</title></head><body><h1>Sepa talu mesi</h1>
        <p>Peame Võrumaal neljakümmet mesilasperet. Müüme kanarbiku-, pärna- ja kevadmett ning vahaküünlaid otse talust. Purk maksab kaheksa eurot, oma nõuga tulles seitse.</p><p>Talupood on avatud reedel ja laupäeval kell 10–17. Aadress: Sepa talu, Kuusiku küla.</p>
        <p><a href="/hinnad.html">Hinnad</a> | <a href="/tee.html">Kuidas tulla</a> | <a href="mailto:mesi@sepa-talu.test">mesi@sepa-talu.test</a></p></body></html>

- name: fisio-marea
  language: es
  kind: site
  routes:
    /: &marea
      body: |
        <!doctype html><html lang="es"><head><meta charset="utf-8"><title>Fisioterapia Marea, Gijón</title></head><body><nav><a href="#tratamientos">Tratamientos</a> <a href="#precios">Precios</a> <a href="#contacto">Contacto</a></nav>
        <h1>Vuelve a moverte sin dolor</h1><p>Somos una clínica de barrio con tres fisioterapeutas y un pequeño gimnasio. Atendemos a una sola persona cada vez, sin prisas.</p>
        <section id="tratamientos"><h2>Tratamientos</h2><p>Lesiones deportivas, recuperación tras una operación de rodilla o cadera, suelo pélvico y bloqueo cervical. También vamos a domicilio.</p></section>
        <section id="precios"><h2>Precios</h2><p>La sesión de cincuenta minutos cuesta 40 €. El bono de cinco sale por 180 € y no caduca.</p></section>
        <section id="contacto"><h2>Contacto</h2><p>Calle del Salitre 12, bajo. De lunes a viernes, de 9 a 20 h. Acceso sin escalones.</p><a href="mailto:cita@fisio-marea.test">Pide cita</a></section><script src="/js/scroll.js"></script></body></html>
    "*": *marea

- name: forum-wedkarski
  language: pl
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Forum Wędkarskie Zakole – Zaloguj się lub czytaj</title></head><body>
        <form action="/logowanie" method="post"><input name="login" placeholder="Użytkownik"><input type="password" name="haslo" placeholder="Hasło"><button>Zaloguj</button><a href="/przypomnij">Nie pamiętam hasła</a></form>
        <p>Nie jesteś zalogowany. Musisz się zalogować, aby pisać, ale czytać może każdy.</p><h1>Forum Wędkarskie Zakole</h1>
        <table><tr><td><a href="/f/spinning">Spinning</a><br>Szczupak, okoń i sandacz: przynęty, wędki, techniki prowadzenia</td><td>4120 tematów</td></tr><tr><td><a href="/f/grunt">Spławik i grunt</a><br>Zanęty domowe, zestawy na leszcza i lina</td><td>2871 tematów</td></tr><tr><td><a href="/f/lowiska">Łowiska</a><br>Stan wody, dojazd i zezwolenia w całym kraju</td><td>933 tematy</td></tr></table>
        <h2>Ostatnie wpisy</h2><a href="/t/8812">Jaka plecionka na jesiennego sandacza?</a> <a href="/t/8809">Relacja z zawodów na starorzeczu</a> <a href="/t/8801">Naprawa kołowrotka krok po kroku</a></body></html>

- name: stadtwerke-ellerbach
  language: de
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>Stadtwerke Ellerbach</title><script src="https://cmp.einwilligo.test/loader.js"></script></head><body class="consent-open">
        <div role="dialog" aria-modal="true"><h1>Bevor Sie fortfahren</h1><p>Wir und unsere Partner verwenden Cookies und ähnliche Technologien, um Informationen auf Ihrem Gerät zu speichern und die Nutzung zu messen. Dafür benötigen wir Ihre Einwilligung. Einige Anbieter verarbeiten Daten außerhalb der Europäischen Union. Sie können Ihre Zustimmung jederzeit mit Wirkung für die Zukunft widerrufen. Einzelheiten stehen in der <a href="/datenschutz">Datenschutzerklärung</a>.</p><form action="/consent" method="post"><button>Alle akzeptieren</button><button>Ablehnen</button></form></div>
        <div aria-hidden="true" inert><nav><a href="/strom">Strom</a> <a href="/wasser">Wasser</a> <a href="/bus">Stadtbus</a> <a href="/bad">Hallenbad</a></nav><main><h2>Energie von nebenan</h2><p>Wir versorgen 14.000 Haushalte mit Strom und Trinkwasser. Ab Januar sinkt der Arbeitspreis im Grundtarif um zwei Cent.</p><h2>Wartungsarbeiten in der Mühlstraße</h2><p>Am Dienstag erneuern wir die Hauptleitung. Von acht bis zwölf Uhr bleibt das Wasser abgestellt.</p><a href="/zaehler">Zählerstand melden</a></main></div></body></html>

- name: serrurerie-belmont
  language: fr
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="fr"><head><meta charset="utf-8"><title>Serrurerie Belmont : accès bloqué ? Nous ouvrons</title><script src="https://humano-captcha.test/api.js" async></script></head><body><h1>Porte claquée, accès bloqué ?</h1>
        <p>Atelier familial installé à Roanne depuis 1987, nous ouvrons les portes sans les abîmer, remplaçons les cylindres et posons des blindages. Une ouverture simple coûte 89 € en journée, déplacement compris. La vérification de sécurité de votre logement est offerte.</p><p>Reproduction de clés au comptoir, 4 rue des Teinturiers, du mardi au samedi.</p>
        <h2>Demander un devis</h2><form method="post" action="/devis"><input name="nom" placeholder="Nom"><textarea name="message"></textarea><p>Veuillez confirmer que vous n'êtes pas un robot.</p><div class="captcha" data-sitekey="hc-2210"></div><noscript>Activez JavaScript pour valider le captcha.</noscript><button>Envoyer</button></form><a href="/mentions">Mentions légales</a></body></html>

- name: kor-fjellklang
  language: nb
  kind: site
  routes:
    /:
      headers: {X-Robots-Tag: "noindex, nofollow"}
      body: |
        <!doctype html><html lang="nb"><head><meta charset="utf-8"><meta name="robots" content="noindex,nofollow"><title>Koret Fjellklang</title></head><body><nav><a href="/om">Om koret</a> <a href="/konserter">Konserter</a> <a href="/bilder">Bilder</a> <a href="/medlem">Logg inn</a></nav>
        <h1>Koret Fjellklang</h1><p>Vi er et blandet kor med trettifem sangere som øver på grendehuset hver onsdag klokka sju. Repertoaret går fra folketoner til nyere filmmusikk, og du trenger ikke kunne noter for å bli med.</p><h2>Adventskonsert</h2><p>Første søndag i advent synger vi i kirka sammen med skolekorpset. Billetter koster 150 kroner i døra, og overskuddet går til nytt piano. Etterpå blir det gløgg og lefser.</p></body></html>

- name: packet-and-pen
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Just a moment... | Packet and Pen</title></head><body><header><a href="/">Packet and Pen</a> <a href="/archive">Archive</a> <a href="/about">About</a> <a href="/feed.xml">Feed</a></header>
        <article><h1>Just a moment...</h1><time datetime="2025-02-09">9 February 2025</time><p>I browsed for a month on a nine-year-old laptop and wrote down every wall I hit. The commonest said "Checking your browser before accessing" the site. Next came "Verify you are human", and then the flat "Access denied" with a reference number nobody will ever look up.</p><blockquote>Enable JavaScript and cookies to continue.</blockquote>
        <p>In all I met 212 of them and lost about fifty minutes. My library and my own doctor both decided that I was unusual traffic. I have sympathy for the operators, whose bandwidth bills are real, but a cache and a modest rate limit would have served most of them better than a captcha.</p></article>
        <h2>Earlier</h2><a href="/2025/01/soldering">Learning to solder at fifty</a> <a href="/2024/12/paper-maps">In defence of paper maps</a></body></html>

- name: domen-zametki
  language: ru
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ru"><head><meta charset="utf-8"><title>«Этот домен продаётся»: как устроена парковка — Заметки о доменах</title></head><body><nav><a href="/stati">Статьи</a> <a href="/slovar">Словарь</a> <a href="/o-bloge">О блоге</a></nav>
        <article><h1>«Этот домен продаётся»: как устроена парковка</h1><p>Вы открываете сайт любимой пекарни, а там надпись «Домен припаркован» и кнопка «Купить этот домен». Чаще всего владелец просто пропустил письмо о продлении.</p><p>Мы проследили за тысячей освободившихся имён. Треть перехватили в первый же день, и почти на всех появились рекламные ссылки. Доход от такой страницы редко покрывает даже годовую регистрацию, поэтому новый хозяин рассчитывает на выкуп. Защита проста: включите автопродление и держите контактную почту на другом адресе.</p></article>
        <a href="/stati/spory">Как выиграть спор о товарном знаке</a> <a href="/stati/perenos">Перенос к другому регистратору</a></body></html>

- name: namelark
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Domains for sale, registration and parking | Namelark</title></head><body><nav><a href="/register">Register</a> <a href="/transfer">Transfer</a> <a href="/auctions">Auctions</a> <a href="/pricing">Pricing</a> <a href="/account">Sign in</a></nav>
        <h1>Your domain may be for sale. Find out.</h1><form action="/search"><input name="d" placeholder="yourname.test"><button>Search</button></form><p>Namelark has been an independent registrar since 2009. Renewals cost the same as the first year, and every name comes with contact privacy, mail forwarding and free domain parking with a coming soon page.</p>
        <h2>Premium names this week</h2><ul><li>copperkettle.test, $2,400 <a href="/buy/copperkettle">Buy this domain</a></li><li>slowtrains.test, $890 <a href="/buy/slowtrains">Buy this domain</a></li><li>inkwell.test <a href="/offer/inkwell">Make an offer</a></li></ul><p>Selling? List a name for nothing and pay eight per cent when it goes. We hold the money until the transfer is done.</p><a href="/support">Support</a> <a href="/company">Company</a></body></html>

- name: kissa-komorebi
  language: ja
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ja"><head><meta charset="utf-8"><title>喫茶こもれび</title><script async src="https://kaiseki.test/tag.js?id=K-2091"></script></head><body><h1>喫茶こもれび</h1>
        <p>川沿いの古い民家を改装した、十二席の小さな喫茶店です。豆は毎朝店の奥で焙煎し、注文をいただいてから一杯ずつ淹れています。</p><h2>お品書き</h2><p>深煎りブレンド五百五十円、自家製プリン四百八十円、厚切りトースト四百円。季節の果物を使ったケーキもございます。</p>
        <h2>営業時間</h2><p>午前八時から午後五時まで。水曜定休。柳町駅から徒歩六分、駐車場は二台分あります。</p><p>豆の通信販売は現在準備中です。</p><a href="/menu.html">メニュー</a><a href="/map.html">地図</a></body></html>

- name: wet-lane-bags
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Coming soon: the Tarn pannier | Wet Lane Bags</title></head><body><nav><a href="/bags">Bags</a> <a href="/repairs">Repairs</a> <a href="/stockists">Stockists</a> <a href="/basket">Basket (0)</a></nav>
        <h1>Coming soon</h1><p>Something new is on the way. The Tarn is our first full-size pannier, twenty litres of waxed canvas, launching in March.</p><form action="/notify" method="post"><input type="email" name="email"><button>Notify me when it launches</button></form>
        <h2>In stock now</h2><ul><li><a href="/bags/beck">Beck saddle roll</a>, £38. Holds a tube, levers and a small pump.</li><li><a href="/bags/fell">Fell bar bag</a>, £72. Opens with one hand while you ride.</li><li><a href="/bags/gill">Gill frame bag</a>, £85. Cut to fit your own bicycle.</li></ul><p>Everything is sewn in our Kendal workshop and mended free for life.</p></body></html>

- name: enoteca-tre-filari
  language: it
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>Enoteca Tre Filari</title></head><body>
        <div id="age-gate" role="dialog" style="position:fixed;inset:0;background:#301"><h1>Hai compiuto 18 anni?</h1><p>Per entrare devi essere maggiorenne. Conferma la tua età.</p><button onclick="this.parentNode.remove()">Sì, entra</button><a href="https://bere-consapevole.test/">No, esci</a></div>
        <nav><a href="/rossi">Rossi</a> <a href="/bianchi">Bianchi</a> <a href="/bollicine">Bollicine</a> <a href="/carrello">Carrello</a></nav><main><h2>Vini di piccoli produttori, scelti in cantina</h2><p>Visitiamo ogni azienda prima di metterla a scaffale. Spediamo in due giorni, gratis sopra i 69 euro.</p>
        <ul><li><a href="/p/nebbiolo">Nebbiolo Costa Alta 2021</a>: viola, liquirizia e tannino fine, 19 €</li><li><a href="/p/verdicchio">Verdicchio Pietra Chiara 2023</a>: sapido, con finale di mandorla, 13 €</li></ul><p>Ogni giovedì sera degustazione guidata in negozio, con cinque calici e formaggi di malga.</p></main></body></html>

- name: museu-do-sal
  language: pt
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/pt/?origem=%2F&lang=pt-PT&geo=auto"}}
    /pt/:
      body: |
        <!doctype html><html lang="pt-PT"><head><meta charset="utf-8"><title>Museu do Sal</title><link rel="alternate" hreflang="en" href="/en/"></head><body><nav><a href="/pt/visitar">Visitar</a> <a href="/pt/colecao">Coleção</a> <a href="/pt/escolas">Escolas</a> <a href="/en/">English</a></nav>
        <h1>Oito séculos de salinas</h1><p>Instalado num antigo armazém junto à ria, o museu conta a história de quem viveu do sal. O percurso termina ao ar livre, numa marinha ainda em atividade, onde no verão se pode experimentar a recolha.</p><h2>Exposição temporária</h2><p>Barcos de fundo chato reúne maquetas, ferramentas e fotografias dos estaleiros da região. Aberto de terça a domingo, das dez às dezoito. Bilhete a quatro euros, gratuito para crianças.</p></body></html>

- name: glasatelier-lichtval
  language: nl
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="nl"><head><meta charset="utf-8"><title>Glasatelier De Lichtval</title></head><body style="text-align:center;background:#111;color:#eee"><img src="/raam.jpg" alt="Glas-in-loodraam in blauw en oker"><h1>Glasatelier De Lichtval</h1>
        <p>Ontwerp en restauratie van glas in lood voor woningen en kerken, sinds 1974 in Gent.</p><p lang="fr">Création et restauration de vitraux pour maisons et églises, à Gand depuis 1974.</p>
        <p><a href="/nl/">Welkom</a> · <a href="/fr/">Bienvenue</a> · <a href="/realisaties/">Realisaties</a> · <a href="/contact/">Contact</a></p><address>Vlasgaardkaai 31, Gent. Open op zaterdag en na afspraak.</address></body></html>

- name: os-vagalumes
  language: pt
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="pt-BR"><head><meta charset="utf-8"><title>Vagalumes do Cais | links</title></head><body><img src="/banda.jpg" alt="O trio no palco"><h1>Vagalumes do Cais</h1><p>Trio de forró do Recife: sanfona, zabumba e rabeca. Tocamos toda sexta no Pátio das Redes, às nove da noite. Nosso segundo disco, Maré de Junho, saiu em maio com dez faixas gravadas ao vivo.</p>
        <ul><li><a href="https://ouvir.test/vagalumes">Ouça Maré de Junho</a></li><li><a href="https://ingressa.test/vagalumes">Ingressos para a turnê pelo Nordeste</a></li><li><a href="https://videoteca.test/vagalumes">Clipes e ensaios</a></li><li><a href="https://lojinha.test/vagalumes">Vinil e camisetas</a></li><li><a href="https://apoia.test/vagalumes">Apoie nossa oficina de rabeca para crianças</a></li></ul><p>Para shows e festas: <a href="mailto:shows@os-vagalumes.test">shows@os-vagalumes.test</a></p></body></html>

- name: zeleznice-modelari
  language: cs
  kind: site
  routes:
    /:
      body: |
        <HTML><HEAD><TITLE>Untitled Document</TITLE><SCRIPT LANGUAGE="JavaScript">function sw(n,s){document.images[n].src=s}</SCRIPT></HEAD><BODY BGCOLOR=#FFFFCC>
        <TABLE WIDTH=760><TR><TD COLSPAN=2><FONT SIZE=6>Klub železničních modelářů Horní Újezd</FONT><TR><TD VALIGN=top><A HREF=kolejiste.htm><IMG SRC=b1.gif ALT="Kolejiště"></A><BR><A HREF=vystavy.htm><IMG SRC=b2.gif ALT="Výstavy"></A><BR><A HREF=kniha.htm><IMG SRC=b3.gif ALT="Kniha návštěv"></A>
        <TD><FONT FACE=Arial>Scházíme se každý čtvrtek od pěti v podkroví staré školy. Stavíme kolejiště ve velikosti TT podle místní dráhy z roku 1965. Hotovo máme tři stanice, kamenný viadukt a čtyřicet metrů trati.<P>Vánoční výstava bude druhý prosincový víkend, vstupné je dobrovolné. Děti si mohou samy vyzkoušet posun.<P><IMG SRC=delnik.gif ALT="Under construction"> Fotogalerie je ve výstavbě.</FONT></TABLE><FONT SIZE=1>Optimalizováno pro rozlišení 800x600. Jste návštěvník číslo 018342.</FONT></BODY></HTML>

- name: kuzey-firin
  language: tr
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="tr"><head><meta charset="utf-8"><title>Kuzey Fırını</title><script>window.dataLayer=window.dataLayer||[];dataLayer.push({event:"page"});</script><script async src="https://etiket.test/tm.js?id=T-77"></script><script defer src="https://sayac.test/a.js" data-site="kuzey"></script></head><body><noscript><iframe src="https://etiket.test/ns.html?id=T-77" width="0" height="0"></iframe></noscript>
        <h1>Kuzey Fırını</h1><p>1962'den beri odun ateşinde ekşi mayalı ekmek, simit ve mısır ekmeği pişiriyoruz. Unumuz köydeki taş değirmenden geliyor.</p><p>Pazartesi hariç her gün 06.00–19.00 arası açığız. İskele Sokak 5, Sinop.</p><nav><a href="/urunler">Ürünler</a> <a href="/hikayemiz">Hikâyemiz</a> <a href="/siparis">Toplu sipariş</a></nav></body></html>

- name: maktabat-alnakhil
  language: ar
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ar" dir="rtl"><head><meta charset="utf-8"><title>مكتبة النخيل العامة</title></head><body><aside><h2>تسجيل الدخول</h2><form action="/login" method="post"><input name="card" placeholder="رقم البطاقة"><input type="password" name="pin" placeholder="كلمة المرور"><button>دخول</button></form></aside>
        <nav><a href="/catalog">الفهرس</a> <a href="/events">الفعاليات</a> <a href="/join">العضوية</a></nav><main><h1>مكتبة النخيل العامة</h1><p>تضم المكتبة ستين ألف كتاب وقاعة للأطفال وغرفاً هادئة للدراسة. العضوية مجانية لسكان المدينة، ويمكن استعارة خمسة كتب لمدة ثلاثة أسابيع.</p><h2>هذا الأسبوع</h2><p>ورشة في الخط العربي مساء الثلاثاء، وساعة الحكاية للصغار صباح السبت، ولقاء نادي القراءة لمناقشة أدب الرحلات يوم الخميس. نفتح أبوابنا من الثامنة صباحاً حتى التاسعة مساءً ما عدا يوم الجمعة.</p></main></body></html>

- name: gatewren
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Gatewren: bot protection and human verification</title></head><body><nav><a href="/product">Product</a> <a href="/docs">Docs</a> <a href="/pricing">Pricing</a> <a href="/customers">Customers</a></nav>
        <h1>Are you a robot? We can tell without asking.</h1><p>Gatewren sits in front of your shop and sorts customers from scalpers in under five milliseconds. Most people never see a challenge, and nobody has to pick out traffic lights.</p>
        <figure><div class="captcha-demo"><label><input type="checkbox" disabled> Verify you are human</label><small>Protected by Gatewren · Request ID 0000-demo</small></div><figcaption>What one visitor in three hundred sees.</figcaption></figure><h2>Your wall, your words</h2><p>Replace "Sorry, you have been blocked" with a page in your own voice, and let the crawlers you like straight through. Plans start at $29 a month for a million requests.</p><a href="/trial">Start a trial</a></body></html>

- name: yeolsoe-auth
  language: ko
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ko"><head><meta charset="utf-8"><title>로그인, 이제 열쇠고리 하나로 | 통합 인증 서비스</title></head><body><nav><a href="/features">기능</a> <a href="/pricing">요금</a> <a href="/docs">개발 문서</a> <a href="/cases">고객 사례</a></nav>
        <h1>로그인은 저희에게 맡기세요</h1><p>열쇠고리는 스타트업을 위한 통합 인증 서비스입니다. 코드 열 줄이면 비밀번호, 패스키, 문자 인증을 모두 붙일 수 있습니다. SAML과 OpenID Connect도 기본으로 지원합니다.</p>
        <figure><input placeholder="이메일" disabled><input type="password" placeholder="비밀번호" disabled><button disabled>로그인</button><figcaption>색상과 문구를 자유롭게 바꿀 수 있는 기본 화면</figcaption></figure><h2>작게 시작해도 부담 없이</h2><p>월간 사용자 오천 명까지 무료입니다. 모든 데이터는 국내 데이터센터에 암호화하여 보관하며, 기존 회원 정보는 서비스 중단 없이 옮겨 드립니다.</p><a href="/contact">도입 문의</a></body></html>

- name: yunqi-chaye
  language: zh
  kind: site
  routes:
    /: &yunqi
      body: |
        <!doctype html><html lang="zh-CN"><head><meta charset="utf-8"><title>云栖茶场</title></head><body><a href="#cha">茶品</a><a href="#fang">参观</a><h1>云栖茶场</h1>
        <p>茶场位于海拔八百米的山坡上，共有茶园一百二十亩，由村里三十户人家共同经营。我们只采春秋两季，坚持人工除草，用传统铁锅手工炒制。</p>
        <h2 id="cha">今年的茶</h2><p>明前绿茶每斤六百八十元，清香回甘；高山红茶每斤三百六十元，带有蜜香；桂花乌龙每斤二百八十元，十月开始供应。满两斤包邮，可先索取样品。</p>
        <h2 id="fang">来山上坐坐</h2><p>每年三月至五月开放采茶体验，含农家午饭，请提前三天预约。从县城乘七路车到终点站，再步行十分钟即到。</p><p>邮箱：cha@yunqi-chaye.test</p><script src="https://tongji.test/h.js?9a1"></script></body></html>
    "*": *yunqi

- name: skargardsbatar
  language: sv
  kind: site
  routes:
    /:
      body: |
        <html><head><meta http-equiv="refresh" content="0; URL=/hem/index.html"><title>Omdirigerar</title></head><body></body></html>
    /hem/index.html:
      body: |
        <!doctype html><html lang="sv"><head><meta charset="utf-8"><title>Ytterskärs Båttrafik</title></head><body><h1>Ytterskärs Båttrafik</h1><nav><a href="tidtabell.html">Tidtabell</a> <a href="priser.html">Priser</a> <a href="charter.html">Charter</a></nav>
        <p>Vi kör passagerare, post och gods till sju öar året runt. Sommartid går båten fem gånger om dagen från Ångbåtsbryggan, och resan till yttersta ön tar femtio minuter. Cyklar och hundar följer med gratis i mån av plats.</p><p>Biljett köper du ombord med kort. Vill du bli hämtad vid en mindre brygga fäller du upp semaforen i god tid. Vid is eller hård vind kan turer ställas in.</p></body></html>

- name: kairos-limani
  language: el
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="el"><head><meta charset="utf-8"><meta http-equiv="refresh" content="300"><title>Μετεωρολογικός σταθμός Παλιού Λιμανιού</title></head><body><h1>Ο καιρός στο Παλιό Λιμάνι</h1>
        <p>Ερασιτεχνικός σταθμός που λειτουργεί από το 2011 στη στέγη του ναυτικού ομίλου, δώδεκα μέτρα πάνω από τη θάλασσα. Παρακαλώ περιμένετε, η σελίδα ανανεώνεται αυτόματα κάθε πέντε λεπτά.</p>
        <table><tr><th>Θερμοκρασία</th><td>18,4 °C</td></tr><tr><th>Άνεμος</th><td>Βόρειος, 5 μποφόρ</td></tr><tr><th>Υγρασία</th><td>62%</td></tr><tr><th>Βροχή σήμερα</th><td>0,4 χιλιοστά</td></tr></table><p>Το απόγευμα ο άνεμος θα δυναμώσει και τα μικρά σκάφη καλό είναι να μείνουν δεμένα.</p><iframe src="/kamera.html" title="Ζωντανή εικόνα"></iframe><a href="/arxeio">Αρχείο μετρήσεων</a> <a href="/organa">Τα όργανα</a> <a href="/rekor">Ρεκόρ</a></body></html>

- name: kirjakauppa-naava
  language: fi
  kind: site
  routes:
    /: {status: 302, headers: {Location: "OTHER/istunto/aloita?return_to=ORIGIN%2Fetusivu"}}
    /etusivu:
      body: |
        <!doctype html><html lang="fi"><head><meta charset="utf-8"><title>Antikvariaatti Naava</title></head><body><nav><a href="/kauno">Kaunokirjallisuus</a> <a href="/tieto">Tietokirjat</a> <a href="/kartat">Kartat</a> <a href="/kori">Ostoskori</a></nav><h1>Antikvariaatti Naava</h1>
        <p>Hyllyissämme on yli kolmekymmentätuhatta käytettyä kirjaa, ja lisää tulee joka viikko. Erikoisalaamme ovat eräkirjat, Lapin historia ja vanhat merikortit. Postitamme tilaukset seuraavana arkipäivänä, tai voit noutaa ne liikkeestämme torin laidalta.</p><h2>Juuri saapuneet</h2><ul><li><a href="/k/1182">Tunturien kasvio, sidottu, hyvä kunto, 24 €</a></li><li><a href="/k/1183">Uittomiehen käsikirja, ensipainos, 38 €</a></li></ul><p>Ostamme myös kokonaisia kotikirjastoja. Tulemme arvioimaan ne paikan päälle maksutta koko maakunnan alueella.</p></body></html>
  other:
    /istunto/aloita: {status: 302, headers: {Location: "ORIGIN/etusivu?istunto=vieras"}}

- name: rumah-parkir
  language: id
  kind: site
  routes:
    /: {status: 301, headers: {Location: "OTHER/?utm_source=alamat-lama&utm_medium=redirect"}}
  other:
    /:
      body: |
        <!doctype html><html lang="id"><head><meta charset="utf-8"><title>Rumah Parkir | Airport Parking Surabaya</title></head><body><nav><a href="/tarif">Tarif</a> <a href="/lokasi">Lokasi</a> <a href="/pesan">Pesan tempat</a></nav><h1>Parked with us, safe with us</h1>
        <p>Titipkan mobil Anda selama bepergian. Lahan kami beratap, dijaga dua puluh empat jam, dan hanya tujuh menit dari terminal keberangkatan. Antar jemput ke bandara gratis setiap seperempat jam.</p><h2>Tarif parkir inap</h2><p>Mobil Rp45.000 per hari dan sepeda motor Rp15.000 per hari. Mulai hari kedelapan ada potongan dua puluh persen. Kami juga bisa mencuci kendaraan dan memanaskan mesinnya sebelum Anda pulang.</p></body></html>

- name: lintel-lib
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><meta charset="utf-8"><title>lintel</title><h1>lintel</h1><p>A small C library for reading and writing INI files. It allocates nothing, keeps your comments, and fits in one header. Public domain.</p><pre>cc -o demo demo.c</pre>
        <p>The current release is 1.4.2, which fixes quoting of trailing spaces.</p><p><a href="lintel-1.4.2.tar.gz">Download</a> · <a href="manual.html">Manual</a> · <a href="changes.html">Changes</a></p>

- name: bar-404
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>404 Not Found</title></head><body><h1>404 Not Found</h1><p>The hardest bar to find in Leeds. Look for the green door behind the launderette at 404 Cinder Row, and ring twice.</p><nav><a href="/drinks">Drinks</a> <a href="/quiz">Quiz night</a> <a href="/book">Book a table</a></nav>
        <h2>House cocktails</h2><dl><dt>Bad Gateway, £9</dt><dd>Mezcal, grapefruit and a pinch of smoked salt.</dd><dt>Forbidden, £10</dt><dd>Apple brandy, vermouth and walnut bitters.</dd><dt>Service Unavailable, £6</dt><dd>No alcohol at all: rhubarb, ginger and soda.</dd></dl><p>We open Wednesday to Sunday from five until late. The arcade cabinets are free to play, and there are toasties until ten.</p></body></html>

- name: gram-beej
  language: hi
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="hi"><head><meta charset="utf-8"><title>ग्राम बीज भंडार</title></head><body><div class="browser-upgrade" hidden>Your browser is not supported. Please update your browser to continue.</div><noscript>You need to enable JavaScript to run this app.</noscript>
        <div id="root"><nav><a href="/beej">बीज</a> <a href="/prashikshan">प्रशिक्षण</a> <a href="/sampark">संपर्क</a></nav><h1>देसी बीज, किसानों के हाथ में</h1><p>हम बाईस गाँवों के किसानों की सहकारी समिति हैं। हमारे भंडार में धान, बाजरा और दालों की दो सौ से अधिक पारंपरिक किस्में सुरक्षित हैं। कोई भी किसान बुवाई के समय बीज ले सकता है और फसल आने पर सवा गुना लौटा सकता है।</p><h2>अगला बीज मेला</h2><p>जून के पहले रविवार को पंचायत भवन में सुबह नौ बजे से मेला लगेगा। जैविक खाद बनाने का प्रशिक्षण निःशुल्क रहेगा।</p></div><script src="/static/js/main.81c.js"></script></body></html>

- name: teatr-na-skhodakh
  language: uk
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="uk"><head><meta charset="utf-8"><title>Театр на Сходах</title></head><body><form id="aspnetForm" method="post" action="./Default.aspx"><input type="hidden" name="__VIEWSTATE" value="dDwtMTA4NzQ7Oz4="><input type="hidden" name="ReturnUrl" value="/">
        <div class="top"><input name="ctl00$login" placeholder="Пошта"><input type="password" name="ctl00$pass" placeholder="Пароль"><input type="submit" value="Увійти"></div><a href="Afisha.aspx">Афіша</a> <a href="Kvytky.aspx">Квитки</a> <a href="Istoriia.aspx">Історія</a>
        <h1>Прем'єра: «Доступ заборонено»</h1><p>Комедія на дві дії про чиновника, який загубив перепустку до власного кабінету й оселився на прохідній. Граємо щоп'ятниці та щосуботи о вісімнадцятій. Тривалість дві години з антрактом.</p><h2>Для дітей</h2><p>Щонеділі опівдні показуємо лялькову казку «Їжак і місяць». Після вистави малеча може зазирнути за лаштунки. Каса працює щодня, крім понеділка, квитки коштують від двохсот гривень.</p></form></body></html>

- name: nuad-sabai
  language: th
  kind: site
  routes:
    /: &sabai
      body: |
        <!doctype html><html lang="th"><head><meta charset="utf-8"><title>เรือนนวดสบาย เชียงราย</title></head><body><h1>เรือนนวดสบาย</h1><p>ร้านนวดแผนไทยในบ้านไม้สักริมแม่น้ำกก เปิดให้บริการมากว่าสิบห้าปี พนักงานทุกคนผ่านการอบรมและมีใบรับรอง เราใช้ลูกประคบจากสมุนไพรที่ปลูกเองในสวนหลังร้าน</p>
        <h2>ราคา</h2><ul><li>นวดไทยหนึ่งชั่วโมง 300 บาท</li><li>นวดเท้าหนึ่งชั่วโมง 250 บาท</li><li>นวดประคบสมุนไพรเก้าสิบนาที 550 บาท</li></ul><h2>การเดินทาง</h2><p>จากหอนาฬิกาเดินไปทางแม่น้ำประมาณสิบนาที ร้านอยู่ซ้ายมือก่อนถึงสะพาน มีที่จอดรถหน้าร้าน เปิดทุกวันตั้งแต่สิบโมงเช้าถึงสามทุ่ม วันหยุดควรจองล่วงหน้า</p><iframe src="https://phaenthi.test/embed?p=sabai" title="แผนที่"></iframe><a href="mailto:jong@nuad-sabai.test">จองคิว</a></body></html>
    "*": *sabai

- name: tarhely-fecske
  language: hu
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="hu"><head><meta charset="utf-8"><title>Fecske Tárhely – It works!</title></head><body><div role="alert">Tervezett karbantartás: szombaton hajnali kettő és négy között az ügyfélkapu átmenetileg nem lesz elérhető.</div><nav><a href="/csomagok">Csomagok</a> <a href="/domain">Domain</a> <a href="/tudasbazis">Tudásbázis</a> <a href="/rolunk">Rólunk</a></nav>
        <h1>It works! Elsőre is.</h1><p>Webtárhely kisvállalkozásoknak, hazai szervereken, napi mentéssel. Töltse fel a fájljait, és az oldala öt perc múlva él. A költöztetést ingyen elvégezzük, a telefont pedig rendszergazda veszi fel.</p><table><tr><td>Fióka: 5 GB, tíz postafiók</td><td>690 Ft havonta</td></tr><tr><td>Fészek: 30 GB, korlátlan postafiók</td><td>1890 Ft havonta</td></tr></table><h2>Gyakori kérdések</h2><a href="/tudasbazis/suspended">Mit jelent az „Account suspended” üzenet?</a> <a href="/tudasbazis/index">Hogyan cserélem le az alapértelmezett kezdőlapot?</a></body></html>

- name: nha-ben-song
  language: vi
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="vi"><head><meta charset="utf-8"><title>Nhà vườn bên sông cần bán</title></head><body><h1>Nhà vườn này đang được rao bán</h1><p>Gia đình chuyển ra Hà Nội nên cần bán căn nhà vườn rộng tám trăm mét vuông bên sông Thu Bồn. Nhà một tầng, ba phòng ngủ, mái ngói, hiên rộng hướng đông nam. Vườn có xoài, bưởi và một ao sen nhỏ.</p><img src="/hien.jpg" alt="Hiên nhà"><img src="/ao.jpg" alt="Ao sen">
        <h2>Giá và pháp lý</h2><p>Giá 4,2 tỷ đồng, có thương lượng. Sổ hồng chính chủ, sang tên ngay. Ô tô vào tận cổng, cách chợ năm phút đi xe. Mời xem nhà vào cuối tuần.</p><a href="/hinh-anh.html">Thêm hình ảnh</a> <a href="/ban-ve.html">Bản vẽ</a> <a href="mailto:chunha@nha-ben-song.test">Gửi đề nghị mua</a></body></html>

- name: ofanei-hagalil
  language: he
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/he-il/?redirected=true&currency=ILS", Set-Cookie: "region=il; Path=/"}}
    /he-il/:
      body: |
        <!doctype html><html lang="he" dir="rtl"><head><meta charset="utf-8"><title>אופני הגליל</title></head><body><dialog open><h2>בחרו את המדינה שלכם</h2><p>נראה שאתם גולשים מחוץ לישראל. חלק מהמוצרים אינם זמינים באזורכם.</p><form method="dialog"><select><option>ישראל</option><option>קפריסין</option></select><button>המשך</button></form></dialog>
        <nav><a href="/he-il/bikes">אופניים</a> <a href="/he-il/rent">השכרה</a> <a href="/he-il/tours">טיולים</a></nav><h1>אופני הגליל</h1><p>חנות וסדנה לאופני הרים בלב הגליל. אנחנו מוכרים, משכירים ומתקנים, וכל זוג חדש כולל התאמה אישית וטיפול ראשון ללא תשלום.</p><h2>רכיבת שישי</h2><p>בכל יום שישי בשבע בבוקר יוצאת מהחנות רכיבה מודרכת של עשרים קילומטר בין מטעי הזיתים. המסלול מתאים גם למתחילים, והשכרת אופניים וקסדה עולה מאה ועשרים שקלים.</p></body></html>

- name: gazeta-de-munte
  language: ro
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ro"><head><meta charset="utf-8"><title>Gazeta de Munte</title></head><body><nav><a href="/actualitate">Actualitate</a> <a href="/trasee">Trasee</a> <a href="/abonament">Abonament</a></nav><h1>Gazeta de Munte</h1>
        <article><h2><a href="/a/chei">Acces interzis în chei după căderile de pietre</a></h2><p>Drumul rămâne blocat cel puțin o săptămână, până când alpiniștii utilitari curăță versantul. Localnicii pot ocoli pe la baraj.</p></article><article><h2><a href="/a/refugiu">Noul refugiu de pe creastă este în construcție</a></h2><p>Voluntarii au urcat deja jumătate din materiale. Adăpostul va avea douăsprezece locuri și se deschide în curând.</p></article><article><h2><a href="/a/targ">Târgul de brânzeturi revine duminică</a></h2><p>Treizeci de stâne și-au anunțat participarea.</p></article>
        <div class="modal" hidden><h2>Autentificați-vă pentru a continua</h2><form action="/cont" method="post"><input type="email" name="e"><input type="password" name="p"><button>Intră în cont</button></form></div><script src="https://abonat.test/meter.js"></script></body></html>

- name: badbadak-abi
  language: fa
  kind: site
  routes:
    /:
      headers: {Server: Torwacht-Edge, Set-Cookie: "tw_bot_score=ok; Path=/; HttpOnly"}
      body: |
        <!doctype html><html lang="fa" dir="rtl"><head><meta charset="utf-8"><title>نشر بادبادک آبی</title></head><body><nav><a href="/books">کتاب‌ها</a> <a href="/schools">ویژهٔ مدارس</a> <a href="/about">دربارهٔ ما</a></nav><h1>نشر بادبادک آبی</h1>
        <p>ما از سال ۱۳۸۵ برای کودکان و نوجوانان کتاب تصویری منتشر می‌کنیم. تا امروز بیش از دویست عنوان چاپ کرده‌ایم و هر سال بخشی از کتاب‌ها را به کتابخانه‌های روستایی هدیه می‌دهیم.</p><h2>تازه‌ها</h2><p><a href="/books/robot">من ربات نیستم</a> داستان آدم‌آهنی کوچکی است که می‌خواهد به مدرسه برود. این کتاب برای بچه‌های هفت تا ده سال نوشته شده و با آبرنگ تصویرگری شده است. سفارش‌ها ظرف سه روز ارسال می‌شوند.</p>
        <script>(function(){var s=document.createElement("script");s.src="/_tw/challenge-platform/passive.js";document.head.appendChild(s)})()</script></body></html>
