# Is the page at "/" the site? Labels follow home_kind in Rubric 0.8.

# ---- challenge
- name: kitapkosesi
  language: tr
  kind: challenge
  routes:
    /: &kitapkosesi
      headers: {Cache-Control: "no-store", Set-Cookie: "kk_on=7f21c9; Path=/; HttpOnly"}
      body: |
        <!doctype html><html lang="tr"><head><meta charset="utf-8"><title>Kitap Köşesi</title></head>
        <body><main><img src="/_kalkan/marka.svg" alt="Kitap Köşesi"><h1>Devam etmeden önce küçük bir adım</h1>
        <p>Ağınızdan kısa süre içinde alışılmadık sayıda istek aldık. Karşımızda otomatik bir yazılım değil, gerçek bir okur olduğunu anlayabilmemiz için aşağıdaki parçayı resimdeki boşluğa sürükleyin.</p>
        <form method="post" action="/_kalkan/onay"><canvas id="yapboz" width="320" height="160"></canvas><input type="range" name="x" max="320"><input type="hidden" name="t" value="c81e0b77a2"><button>Gönder</button></form>
        <h2>Bu sayfayı neden görüyorum?</h2><p>Ortak bir ağ ya da VPN kullanıyor olabilirsiniz. Bazı tarayıcı eklentileri de arka planda istek gönderir. İşlemi tamamladığınızda gitmek istediğiniz sayfa kendiliğinden açılacak ve yarım saat boyunca yeniden sorulmayacaktır.</p>
        <small>Olay no: 7f21-c9d0-44be · <a href="https://kalkanix.test/gizlilik">Kalkanix</a></small></main><script src="/_kalkan/y.js"></script></body></html>
    "*": *kitapkosesi

- name: tabi-yoyaku
  language: ja
  kind: challenge
  routes:
    /: {status: 302, headers: {Location: "/kakunin?modori=%2F&k=91ab3e"}}
    /kakunin:
      body: |
        <!doctype html><html lang="ja"><head><meta charset="utf-8"><meta name="robots" content="noindex"><title>旅よやく｜国内の宿・温泉予約</title></head>
        <body><header><img src="/img/logo.png" alt="旅よやく"></header><h1>画像の文字を入力してください</h1>
        <p>いつもご利用いただきありがとうございます。プログラムによる大量のアクセスを防ぐため、お客様ご自身による操作であることを確かめております。お手数ですが、下の画像に表示されているひらがな五文字をご入力ください。</p>
        <form method="post"><img src="/kakunin/moji.png?k=91ab3e" alt=""><input name="moji" autocomplete="off"><button>次へ進む</button></form>
        <p><a href="/kakunin?modori=%2F&amp;k=new">別の画像にする</a></p><p>受付番号：91AB-3E02</p></body></html>

- name: zapchasti-sever
  language: ru
  kind: challenge
  routes:
    /: &zapchasti
      status: 503
      headers: {Retry-After: "4", Cache-Control: "no-cache"}
      body: |
        <!doctype html><html lang="ru"><head><meta charset="utf-8"><title>Секундочку…</title></head>
        <body><div class="spin"></div><h2>Убеждаемся, что запрос отправил человек</h2>
        <p>Ваш браузер решает небольшую вычислительную задачу. Обычно это занимает несколько секунд, после чего сайт откроется сам. Не закрывайте вкладку.</p>
        <noscript>Без JavaScript и cookie пройти проверку не получится.</noscript>
        <p>Фильтрация трафика — «Заслонка». Запрос 5d0e:77a1:c2</p><script src="/.zaslonka/pow.js" data-seed="5d0e77a1" data-bits="18"></script></body></html>
    "*": *zapchasti

- name: larkspur-tickets
  language: en
  kind: challenge
  routes:
    /: &larkspur
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Larkspur Tickets - Concerts, Theatre and Sport</title><meta name="description" content="Tickets for live events across the country."></head>
        <body><header><a href="/"><img src="/logo.svg" alt="Larkspur Tickets"></a></header>
        <h1>Fans first. Scripts never.</h1><p>Something about this visit made us think it could be automated. To show there is a person at the keyboard, keep the button below pressed until the ring fills up.</p>
        <div id="tw-widget"><button type="button">Keep pressed</button></div>
        <p>This sometimes happens when:</p><ul><li>you move between pages much faster than most people do</li><li>an extension stops our cookies from being saved</li><li>you share a network with ticket-buying software</li></ul>
        <p>Still stuck? Write to fans@larkspur-tickets.test and quote 0c4f-88e1-b7.</p>
        <footer><a href="/terms">Terms</a> <a href="/privacy">Privacy</a> <a href="https://thornwatch.test/">Thornwatch</a></footer><script async src="/tw/v3/sensor.js"></script></body></html>
    "*": *larkspur

# ---- refused
- name: bawabat-alkhadamat
  language: ar
  kind: refused
  routes:
    /: &bawabat
      body: |
        <html dir="rtl" lang="ar"><head><meta charset="utf-8"><title>بوابة الخدمات</title></head>
        <body><h2>تعذّر إتمام طلبك</h2><p>رفض نظام الحماية هذا الطلب لمخالفته سياسة أمن المعلومات المعمول بها، ولن يُسمح بالوصول إلى الموقع من هذا الاتصال. إذا كنت ترى أن ذلك حدث عن طريق الخطأ، فيرجى مراجعة مسؤول النظام وتزويده بالرقم المرجعي أدناه.</p>
        <p>الرقم المرجعي: 8840217733960152</p><a href="javascript:history.back()">رجوع</a></body></html>
    "*": *bawabat

- name: imoveis-litoral
  language: pt
  kind: refused
  routes:
    /: &imoveis
      body: |
        <!doctype html><html lang="pt-BR"><head><meta charset="utf-8"><meta name="robots" content="noindex,nofollow"><title>Imóveis Litoral</title></head>
        <body><h1>Poxa, não podemos atender você</h1><p>Sua conexão parte de um data center associado à coleta automatizada de anúncios e, por isso, foi barrada. Nossos termos de uso proíbem robôs, raspadores e ferramentas parecidas.</p>
        <h2>O que posso fazer?</h2><p>Se você acha que houve um engano, envie o código abaixo para seguranca@imoveis-litoral.test e conte o que estava tentando fazer. A análise leva até cinco dias úteis. Recarregar a página não muda o resultado.</p>
        <table><tr><td>Ocorrência</td><td>GRU-41c7e902</td></tr><tr><td>Regra</td><td>2207</td></tr></table><p><a href="https://muralha-web.test/">Muralha Web</a></p></body></html>
    "*": *imoveis

- name: hanbit-jangteo
  language: ko
  kind: refused
  routes:
    /: &hanbit
      status: 403
      body: |
        <!doctype html><html lang="ko"><head><meta charset="utf-8"><title>한빛장터</title></head>
        <body><nav><a href="/">홈</a> <a href="/best">베스트</a> <a href="/event">기획전</a> <a href="/help">고객센터</a></nav>
        <h1>서비스 이용이 제한되었습니다</h1><p>고객님의 네트워크에서 비정상적인 접근이 감지되어 보안 정책에 따라 접속을 차단하였습니다. 자동 수집 프로그램의 사용은 이용약관으로 금지되어 있습니다. 해제를 원하시면 아래 번호와 함께 고객센터로 문의해 주세요.</p><p>차단 번호: HB-20417-9C</p></body></html>
    "*": *hanbit

# ---- login
- name: werkplein-duinzicht
  language: nl
  kind: login
  routes:
    /: {status: 302, headers: {Location: "OTHER/aanmelden?dienst=werkplein&terug=ORIGIN%2F"}}
  other:
    /aanmelden:
      body: |
        <!doctype html><html lang="nl"><head><meta charset="utf-8"><title>Sleutelbos</title></head>
        <body><h1>Welkom terug</h1><p>Vul je werkadres in om door te gaan naar Werkplein Duinzicht.</p>
        <form method="post"><label>E-mailadres <input type="email" name="id" autocomplete="username"></label><input type="hidden" name="flow" value="e1s1"><button>Volgende</button></form>
        <p>In de volgende stap bevestig je je aanmelding met de app op je telefoon. Werk je op een gedeelde computer? Sluit dan na afloop alle vensters. Nieuwe collega's ontvangen op hun eerste werkdag een brief met een activeringscode. De servicedesk is op werkdagen van acht tot vijf bereikbaar.</p>
        <footer><a href="/hulp">Hulp</a> <a href="/activeren">Account activeren</a> <a href="/privacy">Privacy</a> <a href="/storingen">Storingen</a></footer></body></html>

- name: dziennik-lipowa
  language: pl
  kind: login
  routes:
    /:
      body: |
        <!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Dzienniczek 7.4</title></head>
        <body class="auth"><img src="/static/tarcza.png" alt=""><h1>Wejście do dziennika</h1>
        <form method="post" action="/sesja"><label>Identyfikator <input name="u"></label><label>Hasło <input type="password" name="p"></label><label><input type="checkbox" name="r"> Zapamiętaj mnie</label><button>Wejdź</button></form>
        <a href="/przypomnij">Nie pamiętam hasła</a> <a href="/pierwsze-wejscie">Pierwsze logowanie</a>
        <p>System jest przeznaczony wyłącznie dla uprawnionych użytkowników. Dane dostępowe wydaje sekretariat szkoły. Po pięciu nieudanych próbach konto zostanie zablokowane na kwadrans. Nie udostępniaj hasła innym osobom i zawsze wyloguj się po zakończeniu pracy. Wszystkie próby logowania są rejestrowane wraz z datą i godziną.</p>
        <footer><a href="https://dzienniczek.test/">Dzienniczek</a> wersja 7.4.12</footer></body></html>

- name: xinghe-bangong
  language: zh
  kind: login
  routes:
    /:
      body: |
        <html><head><meta http-equiv="refresh" content="0;url=/portal/rukou.jsp"></head><body></body></html>
    /portal/rukou.jsp:
      body: |
        <!doctype html><html lang="zh-CN"><head><meta charset="utf-8"><title>星禾协同办公平台</title></head>
        <body><h1>统一身份认证</h1><ul class="tabs"><li>扫码登录</li><li>短信登录</li></ul>
        <div><img src="/portal/qr?s=a71c" alt="二维码"><p>请打开星禾办公手机端，扫描二维码后在手机上确认。</p></div>
        <form method="post" action="/portal/sms"><input name="shouji" type="tel" placeholder="手机号"><input name="ma" autocomplete="one-time-code" placeholder="短信验证码"><button type="button">获取验证码</button><button>登 录</button></form>
        <p>本系统仅供内部员工使用。更换手机号请联系信息中心，分机 8016。</p></body></html>

- name: ledgerloft-app
  language: en
  kind: login
  routes:
    /: {status: 307, headers: {Location: "/welcome?then=%2F"}}
    /welcome:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Ledgerloft</title></head>
        <body><main><h1>Good to see you again</h1><p>Pick how you would like to get into your workspace.</p>
        <a class="btn" href="/connect/keyhaven?then=%2F">Continue with Keyhaven</a><a class="btn" href="/connect/company?then=%2F">Continue with your company account</a><a class="btn" href="/connect/passkey?then=%2F">Use a passkey</a>
        <p>No workspace yet? Ask your administrator for an invitation.</p><small>By continuing you agree to the <a href="/legal/terms">Terms</a> and <a href="/legal/privacy">Privacy Notice</a>.</small></main></body></html>

# ---- gate
- name: jarviseudun-viesti
  language: fi
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "OTHER/valinnat?paluu=ORIGIN%2F"}}
  other:
    /valinnat:
      body: |
        <!doctype html><html lang="fi"><head><meta charset="utf-8"><title>Järviseudun Viesti on osa Kaislamediaa</title></head>
        <body><h1>Ennen kuin jatkat lukemista</h1><p>Me ja 134 kumppaniamme tallennamme laitteellesi evästeitä ja käsittelemme tietoja siitä, miten käytät palvelujamme. Näin voimme mitata yleisömääriä, suositella sinua kiinnostavia juttuja ja näyttää kohdennettua mainontaa.</p>
        <p>Jos sallit vain välttämättömät, näet edelleen mainoksia, mutta ne eivät perustu selaushistoriaasi. Valintasi koskee kaikkia Kaislamedian lehtiä ja on voimassa vuoden. Voit muuttaa sitä milloin tahansa sivun alareunasta. Osa kumppaneista käsittelee tietoja oikeutetun edun perusteella, ja sinulla on oikeus vastustaa tätä.</p>
        <form method="post"><button name="v" value="1">Sopii minulle</button><button name="v" value="0">Vain välttämättömät</button></form>
        <a href="/kumppanit">Kumppanit</a> <a href="/tarkoitukset">Käyttötarkoitukset</a> <a href="/tietosuoja">Tietosuoja</a></body></html>

- name: distillerie-brumeval
  language: fr
  kind: gate
  routes:
    /: &brumeval
      body: |
        <!doctype html><html lang="fr"><head><meta charset="utf-8"><title>Distillerie Brumeval — Eaux-de-vie depuis 1894</title><meta name="description" content="Eaux-de-vie et liqueurs de montagne."></head>
        <body><img src="/blason.svg" alt="Brumeval"><h1>Les bonnes choses demandent des années</h1><p>En quelle année avez-vous vu le jour ?</p>
        <form method="post" action="/entrer"><input name="a" inputmode="numeric" maxlength="4" placeholder="AAAA"><select name="p"><option>France</option><option>Belgique</option><option>Suisse</option><option>Canada</option></select><label><input type="checkbox" name="m"> Se souvenir de moi</label><button>Pousser la porte</button></form>
        <p>Pour entrer, vous devez être autorisé à acheter de l'alcool dans votre pays de résidence. Ne cochez pas la case si cet appareil est partagé avec des mineurs. L'abus d'alcool est dangereux pour la santé, à consommer avec modération.</p><a href="/mentions">Mentions légales</a></body></html>
    "*": *brumeval

- name: prairie-courier
  language: en
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "/notices/eea.html"}}
    /notices/eea.html:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>The Prairie Courier</title></head>
        <body><img src="/masthead.png" alt="The Prairie Courier"><h1>A note to our readers overseas</h1>
        <p>It looks as though you are visiting from the European Economic Area or the United Kingdom. We are a small newspaper, and for the time being our website is only offered in the United States and Canada.</p>
        <p>We value every reader and are studying ways to bring our reporting to your part of the world. Subscribers who are travelling will be able to read as usual once they are home.</p>
        <form method="post" action="/notices/region"><label>Did we get your location wrong? <select name="c"><option>United States</option><option>Canada</option><option>Somewhere else</option></select></label><button>Confirm my region</button></form></body></html>

- name: trapeza-kymatos
  language: el
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "/static/symvatotita.html"}}
    /static/symvatotita.html:
      body: |
        <!doctype html><html lang="el"><head><meta charset="utf-8"><title>Τράπεζα Κύματος</title></head>
        <body><h1>Ώρα για μια αναβάθμιση</h1><p>Το πρόγραμμα περιήγησης που χρησιμοποιείτε είναι παλιό και δεν υποστηρίζεται πλέον. Για να δείτε τον ιστότοπό μας, εγκαταστήστε την τελευταία έκδοση ενός από τα παρακάτω και επισκεφθείτε μας ξανά.</p>
        <ul><li><a href="https://emberfox.test/">Emberfox 115+</a></li><li><a href="https://corvid-browser.test/">Corvid 110+</a></li><li><a href="https://tern-browser.test/">Tern 16+</a></li></ul><p>Αν βρίσκεστε σε εταιρικό υπολογιστή, απευθυνθείτε στο τμήμα πληροφορικής.</p></body></html>

- name: talbote
  language: de
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "/auswahl/?ziel=ORIGIN%2F"}}
    /auswahl/:
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>Der Talbote | Nachrichten aus der Region</title><link rel="canonical" href="ORIGIN/"></head>
        <body><h1>Wie möchten Sie den Talboten lesen?</h1>
        <section><h2>Mit Werbung</h2><p>Besuchen Sie unser Angebot wie gewohnt mit Werbung und Tracking. Wir und unsere 187 Partner speichern dazu Informationen auf Ihrem Gerät und bilden Nutzungsprofile. Ihre Einwilligung können Sie jederzeit mit Wirkung für die Zukunft widerrufen.</p><form method="post"><button name="ok">Einverstanden und weiter</button></form></section>
        <section><h2>Mit Talbote Klar</h2><p>Lesen Sie ohne Werbetracking für 3,49 Euro im Monat, monatlich kündbar. Kostenpflichtige Artikel sind nicht enthalten.</p><a href="/klar">Jetzt bestellen</a> <a href="/konto">Ich habe schon ein Abo</a></section>
        <h3>Wofür Daten verarbeitet werden</h3><p>Personalisierte Anzeigen und Inhalte, Messung der Werbeleistung, Zielgruppenforschung sowie Verbesserung von Angeboten. Einige Partner verarbeiten Daten außerhalb der Europäischen Union, wo möglicherweise kein gleichwertiges Schutzniveau besteht.</p>
        <footer><a href="/impressum">Impressum</a> <a href="/datenschutz">Datenschutz</a> <a href="/agb">AGB</a> <a href="/partner">Partnerliste</a> <a href="/faq">Häufige Fragen</a></footer></body></html>

# ---- parked
- name: huertourbano
  language: es
  kind: parked
  routes:
    /: &huerto
      body: |
        <!doctype html><html lang="es"><head><meta charset="utf-8"><title>huertourbano.test - Recursos e información sobre huertos</title></head>
        <body><h1>huertourbano.test</h1><h2>Temas que podrían interesarte</h2>
        <ul><li><a href="/r?q=semillas&amp;c=81f">Semillas ecológicas baratas</a></li><li><a href="/r?q=riego&amp;c=81f">Riego por goteo precios</a></li><li><a href="/r?q=invernaderos&amp;c=81f">Invernaderos en oferta</a></li><li><a href="/r?q=seguro&amp;c=81f">Seguro de hogar</a></li><li><a href="/r?q=prestamos&amp;c=81f">Préstamos rápidos sin aval</a></li><li><a href="/r?q=cursos&amp;c=81f">Cursos de jardinería a distancia</a></li></ul>
        <footer><p>Los enlaces patrocinados de esta página los genera automáticamente un tercero. Ni el titular del dominio ni Aparcalia mantienen relación alguna con los anunciantes. Para cuestiones de marcas, diríjase al titular.</p><a href="https://aparcalia.test/privacidad">Privacidad</a></footer></body></html>
    "*": *huerto

- name: brightquay
  language: en
  kind: parked
  routes:
    /: {status: 302, headers: {Location: "OTHER/name/brightquay"}}
  other:
    /name/brightquay:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Brightquay | Monikerhouse</title></head>
        <body><nav><a href="/browse">Browse</a> <a href="/collections">Collections</a> <a href="/how">How it works</a> <a href="/sell">Sell</a> <a href="/contact">Contact</a></nav>
        <h1>Your next venture could be brightquay.test</h1><p>Two syllables, ten letters and a hint of sunlight on water. It would suit a logistics firm, a waterfront hotel or a payments company that wants to sound like a safe harbour.</p>
        <p><b>$4,850</b>, or 24 payments of $219</p><a href="/cart?add=brightquay">Make it mine</a> <a href="/offer/brightquay">Name your price</a>
        <h2>What you get</h2><p>Full ownership of the name, a logo in three formats and a transfer specialist who stays with you until it is in your registrar account. We hold your payment until then. Most handovers finish within a day.</p>
        <h2>Similar names</h2><a href="/name/calmwharf">Calmwharf</a> <a href="/name/dockbloom">Dockbloom</a></body></html>

- name: chatynahorach
  language: cs
  kind: parked
  routes:
    /:
      body: |
        <!doctype html><html lang="cs"><head><meta charset="utf-8"><title>Chaty na horách</title></head>
        <body><img src="/hory.jpg" alt=""><h1>chatynahorach.test hledá nového majitele</h1>
        <p>Snadno zapamatovatelná adresa, ideální pro pronájem chalup nebo cestovní kancelář. Je registrovaná od roku 2006 a nikdy nebyla použita ke spamu. Přenechám ji nejvyšší nabídce nad 35 000 Kč. Převod proběhne do dvou dnů od zaplacení, vystavím fakturu.</p>
        <form method="post" action="/nabidka.php"><input type="email" name="e" placeholder="Váš e-mail"><input name="c" placeholder="Nabízená částka"><button>Mám zájem</button></form></body></html>

# ---- placeholder
- name: osteria-del-gelso
  language: it
  kind: placeholder
  routes:
    /: &gelso
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>Osteria del Gelso</title><meta name="generator" content="Sipario 3.2"></head>
        <body><h1>Qualcosa bolle in pentola</h1><p>Stiamo ancora apparecchiando il nostro nuovo sito. Lasciaci la tua email e sarai tra i primi a sapere quando andrà online.</p>
        <div id="conto"><b>18</b> giorni <b>04</b> ore <b>37</b> minuti</div><form method="post"><input type="email" name="e" placeholder="La tua email"><button>Avvisami</button></form>
        <a href="https://fotogiro.test/osteriadelgelso">Fotogiro</a> <a href="/admin/">Area riservata</a><script src="/plugins/sipario/conto.js"></script></body></html>
    "*": *gelso

- name: tokobatik-sekar
  language: id
  kind: placeholder
  routes:
    /: {status: 302, headers: {Location: "/sys/pemberitahuan.cgi"}}
    /sys/pemberitahuan.cgi:
      body: |
        <!doctype html><html lang="id"><head><meta charset="utf-8"><title>Pemberitahuan - Awanusa Hosting</title></head>
        <body><h1>Layanan untuk situs ini sedang ditangguhkan</h1><h2>Anda pemiliknya?</h2><p>Penangguhan biasanya terjadi karena tagihan belum dibayar, pemakaian sumber daya melebihi batas paket, atau pelanggaran ketentuan layanan. Silakan periksa email Anda dan selesaikan tagihan melalui area pelanggan. Data disimpan selama tiga puluh hari sebelum dihapus secara permanen.</p>
        <h2>Anda pengunjung?</h2><p>Silakan kembali lagi nanti atau hubungi pemilik situs melalui saluran lain. Kami mohon maaf atas ketidaknyamanan ini.</p>
        <a href="https://awanusa.test/pelanggan">Area pelanggan</a> <a href="https://awanusa.test/bantuan">Pusat bantuan</a> <a href="https://awanusa.test/paket">Paket hosting</a></body></html>

- name: mirefield-labs
  language: en
  kind: placeholder
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Heron HTTP Server on Tundra Linux</title></head>
        <body><h1>Heron is up and wading</h1><p>This file ships with the heron package and is shown until somebody puts their own content in its place. Seeing it means the installation went well.</p>
        <h2>If you came here looking for a website</h2><p>Its administrator has not uploaded anything yet. The Tundra Linux project only makes the software and has no control over this machine.</p>
        <h2>If you run this machine</h2><p>Copy your files to <code>/srv/heron/public</code> and remove this index.html. Virtual hosts are defined one per file in the directory below, and take effect after a reload.</p>
        <pre>/etc/heron/
          heron.conf
          hosts.d/00-stock.conf</pre>
        <p><a href="/manual/">Manual</a> | <a href="/manual/vhosts.html">Virtual hosts</a> | <a href="/manual/tls.html">TLS</a> | <a href="https://tundra-linux.test/bugs">Report a bug</a></p></body></html>

- name: baanmai-design
  language: th
  kind: placeholder
  routes:
    /:
      body: |
        <!doctype html><html lang="th"><head><meta charset="utf-8"><title>baanmai-design.test</title></head>
        <body><h1>ยินดีด้วย พื้นที่เว็บของคุณพร้อมใช้งานแล้ว</h1><p>หน้านี้ถูกสร้างขึ้นโดยอัตโนมัติเมื่อเปิดบัญชีโฮสติ้ง เจ้าของโดเมนยังไม่ได้อัปโหลดเว็บไซต์</p>
        <ol><li>เข้าแผงควบคุมด้วยข้อมูลที่ได้รับทางอีเมล</li><li>อัปโหลดไฟล์ของคุณไปที่โฟลเดอร์ public_html</li><li>ลบไฟล์ index.html นี้ออก</li></ol>
        <p><a href="https://changhost.test/panel">แผงควบคุม</a> <a href="https://changhost.test/guide">คู่มือเริ่มต้น</a></p><small>ให้บริการโดย ช้างโฮสต์</small></body></html>

# ---- no_homepage
- name: fjallkartan
  language: sv
  kind: no_homepage
  routes:
    /: &fjallkartan
      status: 404
      body: |
        <!doctype html><html lang="sv"><head><meta charset="utf-8"><title>Fjällkartan</title></head>
        <body><nav><a href="/leder">Leder</a> <a href="/stugor">Stugor</a> <a href="/vader">Väder</a> <a href="/om">Om oss</a></nav><h1>Här tar leden slut</h1>
        <p>Sidan du söker kan ha flyttats när vi byggde om webbplatsen. Prova att söka, eller välj någon av våra mest lästa guider.</p><form action="/sok"><input name="q"><button>Sök</button></form>
        <ul><li><a href="/guider/packlista">Packlista för en vecka på fjället</a></li><li><a href="/guider/vada">Så vadar du säkert</a></li><li><a href="/guider/barn">Första tältnatten med barn</a></li></ul></body></html>
    "*": *fjallkartan

- name: parcelhop-api
  language: en
  kind: no_homepage
  routes:
    /: {status: 301, headers: {Location: "/v1/"}}
    /v1/:
      status: 410
      type: application/json
      body: |
        {"error":{"code":"version_retired","message":"Version 1 has been retired. Use /v2/shipments.","trace":"b71d02c4"}}

# ---- server_error
- name: tintuc-songxanh
  language: vi
  kind: server_error
  routes:
    /: &songxanh
      body: |
        <!doctype html><html lang="vi"><head><meta charset="utf-8"><title>Mây Việt CDN</title></head>
        <body><h1>Không kết nối được tới máy chủ gốc</h1><table><tr><td>Trình duyệt<br>Bình thường</td><td>Mây Việt CDN<br>Bình thường</td><td>Máy chủ gốc<br>Không phản hồi</td></tr></table>
        <p>Máy chủ proxy đã chuyển tiếp yêu cầu của bạn nhưng không nhận được trả lời sau 30 giây. Vui lòng thử lại sau ít phút. Nếu bạn là quản trị viên, hãy kiểm tra xem dịch vụ web có đang chạy hay không.</p><p>Mã lỗi: 504 · Nút: han-edge-07 · Yêu cầu: 3e9a41f0</p></body></html>
    "*": *songxanh

- name: muzei-krayu
  language: uk
  kind: server_error
  routes:
    /:
      status: 500
      body: |
        <!doctype html><html lang="uk"><head><meta charset="utf-8"><title>Музей рідного краю</title></head>
        <body><nav><a href="/vystavky">Виставки</a> <a href="/kolektsiia">Колекція</a> <a href="/kvytky">Квитки</a> <a href="/kontakty">Контакти</a></nav>
        <h1>Музей рідного краю</h1><p>Понад сорок тисяч експонатів розповідають про життя нашого міста від перших поселень до сьогодення. Чекаємо на вас із вівторка до неділі, з десятої до вісімнадцятої.</p><h2>Найближчі події</h2>
        <br><b>Fatal error</b>: Call to a member function fetch() on bool in <b>/var/www/blocks/events.php</b> on line <b>41</b>

# ---- javascript_only
- name: maslulim
  language: he
  kind: javascript_only
  routes:
    /: &maslulim
      body: |
        <!doctype html><html lang="he" dir="rtl"><head><meta charset="utf-8"><title>מסלולים - מתכננים טיול</title><meta name="description" content="מאות מסלולי הליכה עם מפות, דרגות קושי והמלצות של מטיילים."><link rel="stylesheet" href="/assets/index-4be1.css"></head>
        <body><header><a href="/">מסלולים</a> <a href="/map">מפה</a> <a href="/about">אודות</a></header><tiyul-app><div class="skeleton"></div><p>רק רגע, טוענים…</p></tiyul-app><footer>כל הזכויות שמורות</footer><script type="module" src="/assets/index-91cd.js"></script></body></html>
    "*": *maslulim

- name: kertesz-klub
  language: hu
  kind: javascript_only
  routes:
    /:
      body: |
        <html><head><meta charset="utf-8"><title>Dombvidéki Kertészklub</title><meta name="keywords" content="kert, metszés, magcsere, klub"></head>
        <frameset rows="100%,*" border="0"><frame src="OTHER/~kertklub/" name="fo"><noframes><body>Az oldal kereteket használ, de az Ön böngészője nem tudja megjeleníteni őket.</body></noframes></frameset></html>
  other:
    /~kertklub/:
      body: |
        <html lang="hu"><head><meta charset="utf-8"><title>Kertészklub</title></head><body><h1>Dombvidéki Kertészklub</h1><p>Minden hónap első keddjén találkozunk a művelődési házban. Márciusban metszési bemutatót és magcserét tartunk.</p><a href="program.html">Program</a></body></html>

- name: ochre-and-ash
  language: en
  kind: javascript_only
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Ochre &amp; Ash Ceramics</title><style>body{margin:0}.veil{position:fixed;inset:0;background:#efe6d8}</style></head>
        <body><a class="skip" href="#stage">Skip to content</a><div class="veil"><span>0%</span></div><div id="stage"></div>
        <script type="application/json" id="boot">{"hero":"Tableware thrown by hand in a converted dairy","about":"We make plates, bowls and jugs in small batches from clay that is dug twelve miles from the studio. Every glaze is mixed from wood ash and local stone, so no two firings come out alike. The shop is restocked on the first Friday of each month and usually sells out by Sunday.","classes":"Weekend wheel classes run from March to October for groups of six, with lunch and all materials included.","menu":["Shop","Classes","Journal","Visit"]}</script>
        <script defer src="/build/runtime.js"></script><script defer src="/build/stage.js"></script></body></html>

# ---- sites
- name: sykkelbua
  language: "no"
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="nb"><head><meta charset="utf-8"><title>Sykkelbua</title></head>
        <body><h1>Sykkelbua</h1><p>Vi reparerer alle slags sykler. Punktering fikser vi mens du venter, full service koster 890 kroner.</p><p>Tirsdag til fredag 10–17, lørdag 10–14.</p><address>Tangbryggeveien 4, bak fiskemottaket<br><a href="mailto:post@sykkelbua.test">post@sykkelbua.test</a></address></body></html>

- name: panaderia-la-espiga
  language: es
  kind: site
  routes:
    /: &espiga
      body: |
        <!doctype html><html lang="es"><head><meta charset="utf-8"><title>Panadería La Espiga Tardía</title></head>
        <body><nav><a href="#panes">Panes</a> <a href="#encargos">Encargos</a> <a href="#donde">Dónde</a></nav><h1>La Espiga Tardía</h1><p>Horneamos cada madrugada con masa madre y harinas molidas a la piedra. Nuestras hogazas fermentan veinte horas y aguantan tiernas toda la semana.</p>
        <h2 id="panes">A la venta hoy</h2><ul><li>Hogaza de trigo, 4,20 €</li><li>Centeno con nueces, 5,10 €</li><li>Torta de aceite, 2,60 €</li><li>Próximamente: roscón de temporada</li></ul>
        <h2 id="encargos">Encargos</h2><p>Escríbenos antes de las seis de la tarde a horno@panaderia-la-espiga.test y lo tendrás listo por la mañana.</p><h2 id="donde">Dónde</h2><p>Calle del Molino Hundido, 9. De martes a domingo, de ocho a dos.</p></body></html>
    "*": *espiga

- name: angelforum-nord
  language: de
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>Angelforum Nord - Übersicht</title></head>
        <body><form method="post" action="/login"><b>Hallo Gast, bitte anmelden.</b> <input name="u" placeholder="Benutzername"><input type="password" name="p" placeholder="Passwort"><button>Anmelden</button> <a href="/passwort">Passwort vergessen?</a></form>
        <h1>Angelforum Nord</h1><p>Der Treffpunkt für alle, die zwischen Förde und Bodden angeln. Mitlesen kann jeder.</p>
        <table><tr><td><a href="/f/meerforelle">Meerforelle</a><br>Strände, Köder und Fangmeldungen</td><td>4.812 Themen</td></tr><tr><td><a href="/f/raubfisch">Raubfisch</a><br>Hecht, Zander und Barsch vom Ufer und vom Boot</td><td>3.207 Themen</td></tr><tr><td><a href="/f/kueche">Aus der Küche</a><br>Räuchern, Beizen und Einlegen</td><td>644 Themen</td></tr></table>
        <h2>Neueste Beiträge</h2><ul><li><a href="/t/9921">Die ersten Heringe sind im Hafen</a></li><li><a href="/t/9918">Wathose undicht: kleben oder ersetzen?</a></li><li><a href="/t/9907">Zufahrt zur Mole bis Mai gesperrt</a></li></ul><a href="/impressum">Impressum</a></body></html>

- name: gite-des-aulnes
  language: fr
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="fr"><head><meta charset="utf-8"><title>Gîte des Aulnes</title><script src="https://biscotte-cmp.test/cmp.js" async></script></head>
        <body><div role="dialog" aria-modal="true" id="consent"><h2>Avant de continuer</h2><p>Nous et nos partenaires utilisons des cookies pour stocker des informations sur votre appareil, mesurer l'audience et afficher des cartes. Vous pouvez accepter, refuser ou personnaliser ces usages, puis retirer votre consentement à tout moment depuis le bas de la page. Votre choix est conservé six mois.</p><button>Tout accepter</button><button>Tout refuser</button><button>Personnaliser</button></div>
        <nav><a href="/chambres">Chambres</a> <a href="/tarifs">Tarifs</a> <a href="/balades">Balades</a> <a href="/contact">Contact</a></nav>
        <main><h1>Un ancien moulin pour six personnes</h1><p>Trois chambres, un poêle à bois et un jardin qui descend jusqu'à la rivière. Le village et son marché du jeudi sont à dix minutes à pied. Location d'avril à novembre, à partir de 540 € la semaine, draps et vélos compris.</p></main></body></html>

- name: hydraulik-wilga
  language: pl
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Wilga - usługi hydrauliczne</title><script src="https://ludzik-captcha.test/api.js" async defer></script></head>
        <body><h1>Pogotowie hydrauliczne Wilga</h1><p>Udrażniamy rury, usuwamy przecieki i montujemy piece gazowe. Działamy od 2004 roku na terenie całego powiatu, a do awarii dojeżdżamy zwykle w ciągu godziny. Na każdą pracę dajemy dwa lata gwarancji.</p>
        <ul><li>Wymiana baterii: od 120 zł</li><li>Czyszczenie kanalizacji: od 250 zł</li><li>Przegląd kotła: 220 zł</li></ul>
        <h2>Zamów wycenę</h2><form method="post" action="/wyslij"><input name="tel" placeholder="Telefon"><textarea name="opis"></textarea><p>Potwierdź, że nie jesteś robotem.</p><div class="captcha" data-sitekey="pl-77ac01"></div><noscript>Włącz JavaScript, aby przejść weryfikację.</noscript><button>Wyślij</button></form></body></html>

- name: allotment-row-nine
  language: en
  kind: site
  routes:
    /: &rownine
      headers: {X-Robots-Tag: "noindex, nofollow"}
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="robots" content="noindex,nofollow"><title>Row Nine Allotment Society</title></head>
        <body><h1>Row Nine Allotment Society</h1><p>We are forty-two plots behind the old gasworks, gardened by neighbours since 1948. A full plot costs £46 a year and a half plot £25, water included.</p>
        <h2>This season</h2><p>The mains tap goes back on in the last week of March. Seed potatoes can be collected from the green hut on Sunday mornings. Please keep bonfires until after dusk, and shut the gate behind you because the deer have found the kale again.</p>
        <h2>Joining</h2><p>The wait is about eighteen months. Send your name and street to <a href="mailto:plots@allotment-row-nine.test">the secretary</a>, or come to the open day in June and have a look round.</p></body></html>
    "*": *rownine

- name: wallwatch-notes
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Just a moment... Why you keep having to verify you are human</title></head>
        <body><nav><a href="/">Wallwatch</a> <a href="/archive">Archive</a> <a href="/about">About</a> <a href="/feed.xml">Feed</a></nav>
        <article><h1>Just a moment...</h1><p>"Checking your browser before accessing the site." "Enable JavaScript and cookies to continue." "Access denied." I collected sixty of these messages in a month of browsing on a nine-year-old laptop, and I wanted to know what they were looking at.</p>
        <p>Mostly it is reputation. A wall scores your network, the order of your headers and the way your browser draws a hidden picture. Anything rare counts against you, which is why people with screen readers or old phones meet the most puzzles.</p>
        <blockquote>Our systems have detected unusual traffic. Please complete the security check.</blockquote><p>That one appeared while I was paying a water bill. Next week: what happened when I wrote to all sixty owners.</p></article>
        <a href="/2025/audio-puzzles">Earlier: audio puzzles are getting worse</a></body></html>

- name: domennyi-dnevnik
  language: ru
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ru"><head><meta charset="utf-8"><title>«Этот домен продаётся»: как устроена парковка — Доменный дневник</title></head>
        <body><nav><a href="/stati">Статьи</a> <a href="/slovar">Словарь</a> <a href="/o-bloge">О блоге</a></nav><article><h1>«Этот домен продаётся»: как устроена парковка</h1>
        <p>Вы набираете знакомый адрес, а там надпись «Домен припаркован» и кнопка «Купить этот домен». Чаще всего это значит, что прежний владелец забыл о продлении и имя перехватили на аукционе.</p><p>Новый хозяин зарабатывает на рекламных ссылках, пока ждёт покупателя. Мы год наблюдали за двумя сотнями таких имён: только одиннадцать окупили продление. Поэтому торговаться стоит всегда, первая цена обычно завышена втрое.</p><p>Чтобы не потерять свой адрес, включите автоплатёж и укажите у регистратора почту на другом домене.</p></article>
        <a href="/stati/srok-istek">Срок регистрации истёк: что делать</a> <a href="/stati/perenos">Как сменить регистратора</a></body></html>

- name: lumo-kagu
  language: ja
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/ja-jp/?from=%2F&geo=auto", Set-Cookie: "locale=ja-jp; Path=/"}}
    /ja-jp/:
      body: |
        <!doctype html><html lang="ja"><head><meta charset="utf-8"><title>ルモ家具｜無垢材の椅子と机</title><script async src="https://kazoeru.test/t.js"></script></head>
        <body><nav><a href="/ja-jp/chairs">椅子</a><a href="/ja-jp/tables">机</a><a href="/ja-jp/repair">修理</a><a href="/en-us/">English</a></nav><h1>百年使える家具を、山のふもとから。</h1>
        <p>ルモ家具は、地元で育ったナラとクルミだけを使う小さな工房です。木は三年かけて自然に乾かし、釘を使わずに一脚ずつ組み上げています。ご注文からお届けまでは約二か月です。</p><h2>お知らせ</h2><p>四月の第二土曜日に工房見学会を開きます。端材を使ったスプーン作りも体験できます。ショールームは水曜定休、十時から十七時まで営業しています。</p></body></html>

- name: teatro-lanterna
  language: it
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>Teatro della Lanterna Storta</title></head>
        <body style="background:#111;color:#eee;text-align:center"><img src="/sipario.jpg" alt="Il palcoscenico delle marionette"><h1>Teatro della Lanterna Storta</h1><p>Marionette e ombre dal 1962. Spettacoli ogni sabato e domenica alle 16, in vicolo dei Cordai 3.</p>
        <p><a href="/it/">Entra</a> · <a href="/en/">Enter</a></p><p><a href="/it/stagione">Stagione</a> · <a href="/it/biglietti">Biglietti</a> · <a href="/it/scuole">Scuole</a></p></body></html>
    /it/:
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>La compagnia</title></head><body><h1>La compagnia</h1><p>Intagliamo e vestiamo le nostre marionette nel laboratorio dietro al palco. La sala ha ottanta posti.</p><a href="/it/stagione">Stagione</a></body></html>

- name: banda-mare-mansa
  language: pt
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="pt-BR"><head><meta charset="utf-8"><title>Maré Mansa | links</title></head>
        <body><img src="/capa.jpg" alt="Capa do disco Vento Terral"><h1>Maré Mansa</h1><p>Quarteto de forró e rabeca. Nosso segundo disco, Vento Terral, já saiu. Tocamos toda quinta no Galpão da Jangada.</p>
        <ul><li><a href="https://tocaai.test/maremansa">Ouça o disco</a></li><li><a href="https://ingressim.test/maremansa">Agenda e ingressos</a></li><li><a href="https://videoteca.test/maremansa">Clipes e ensaios</a></li><li><a href="https://lojinha.test/maremansa">Vinil e camisetas</a></li><li><a href="mailto:shows@banda-mare-mansa.test">Contrate a banda</a></li></ul></body></html>

- name: passphrase-meter
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Passphrase Meter</title></head>
        <body><h1>How long would your password last?</h1><form onsubmit="return false"><label>Enter a password <input type="password" id="pw" autocomplete="off"></label><button>Check</button></form><output id="result"></output>
        <h2>How it works</h2><p>The meter splits what you type into dictionary words, dates, keyboard runs and leftovers, then counts the guesses needed for each piece. It all happens on your own device, and there is no account to create.</p>
        <h2>Getting a better score</h2><p>Length beats cleverness. Five unrelated words outlast eight characters of punctuation and are far easier to remember. Swapping a letter for a digit adds almost nothing. Use a different phrase everywhere, and let a manager keep them for you.</p><script src="/meter.js"></script></body></html>

- name: radioklub-vysina
  language: cs
  kind: site
  routes:
    /:
      type: text/html
      body: |
        <HTML><HEAD><META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=utf-8"><TITLE>Untitled Document</TITLE></HEAD>
        <BODY BGCOLOR="#FFFFCC"><TABLE WIDTH=760 BORDER=0><TR><TD COLSPAN=2><FONT SIZE=6>Radioklub Výšina</FONT>
        <TR><TD VALIGN=top><A HREF=historie.htm>Historie</A><BR><A HREF=zavody.htm>Závody</A><BR><A HREF=anteny.htm>Antény</A><BR><A HREF=foto.htm>Fotky</A> <IMG SRC=delnik.gif ALT="under construction"> (ve výstavbě)
        <TD><FONT FACE=Arial>Vítejte na stránkách našeho radioklubu! Scházíme se každý pátek od 17 hodin v klubovně pod rozhlednou. Pro děti vedeme kroužek elektroniky a telegrafie.<P>Letošní Polní den jsme odjeli z louky nad lomem a navázali 312 spojení. Děkujeme všem, kdo pomohli stavět stožár.</FONT></TABLE>
        <CENTER><SMALL>Optimalizováno pro rozlišení 800x600. Jste návštěvník číslo <IMG SRC="/cgi-bin/pocitadlo"></SMALL></CENTER></BODY></HTML>

- name: tandlaege-havnegade
  language: da
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="da"><head><meta charset="utf-8"><title>Tandklinikken ved Havnen</title>
        <script async src="https://tagkasse.test/t.js?id=TK-4410"></script><script>window.dataLayer=window.dataLayer||[];function tag(){dataLayer.push(arguments)}tag('js',new Date());tag('config','TK-4410',{anonymize:true});</script><script defer src="https://besoegstal.test/s.js"></script></head>
        <body><noscript><iframe src="https://tagkasse.test/ns.html?id=TK-4410" height="0" width="0" style="display:none"></iframe></noscript>
        <h1>Tandklinikken ved Havnen</h1><p>Eftersyn, tandrensning og akut hjælp til hele familien. Vi tager imod nye patienter og har god tid til dig, der er nervøs.</p><p>Ravgangen 12, 1. sal. Åbent alle hverdage 8–16.</p><a href="/priser">Priser</a> <a href="/behandlinger">Behandlinger</a> <a href="/kontakt">Find vej</a></body></html>

- name: maktabat-alzaytoun
  language: ar
  kind: site
  routes:
    /: &zaytoun
      body: |
        <!doctype html><html lang="ar" dir="rtl"><head><meta charset="utf-8"><title>مكتبة الزيتون</title></head>
        <body><h1>مكتبة الزيتون</h1><p>مكتبة عائلية للكتب الجديدة والمستعملة منذ عام ١٩٨٣. على رفوفنا روايات ودواوين شعر وكتب أطفال، وركن خاص بالطبعات القديمة والخرائط.</p><h2>نادي القراءة</h2><p>نلتقي مساء الخميس الأول من كل شهر في الطابق العلوي لمناقشة كتاب يختاره الأعضاء. الحضور مجاني والشاي علينا.</p>
        <h2>نشتري كتبكم</h2><p>إن كانت لديكم مكتبة منزلية للبيع فنحن نزوركم ونقيّمها دون مقابل.</p><h2>زورونا</h2><p>زقاق الورّاقين، بجانب السبيل القديم. نفتح من التاسعة صباحًا حتى الثامنة مساءً عدا يوم الجمعة.</p></body></html>
    "*": *zaytoun

- name: yunling-chashe
  language: zh
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="zh-CN"><head><meta charset="utf-8"><title>云岭茶舍</title><script>var _tj=_tj||[];(function(){var s=document.createElement("script");s.src="https://shuliang.test/tj.js?8a1f";document.head.appendChild(s)})();</script></head>
        <body><h1>云岭茶舍</h1><p>我们在海拔一千八百米的山坡上种茶，三代人守着六十亩老茶园。春茶每年三月下旬开采，全部手工杀青、日光晒干，不拼配，不加香。</p><h2>今年的茶</h2><p>古树生茶每饼二百八十元，晒红每罐九十六元，白茶即将上市。满两件包邮，可以先寄样品试喝。</p><h2>来山上坐坐</h2><p>茶舍有四间客房，采茶季可以跟着师傅一起做茶。地址：青雾镇石桥村十七号。来信请寄 cha@yunling-chashe.test。</p></body></html>

- name: sup-doseogwan
  language: ko
  kind: site
  routes:
    /:
      body: |
        <html><head><meta charset="utf-8"><meta http-equiv="refresh" content="1;url=/main/index.do?menuNo=100&amp;lang=ko"><title>이동 중</title></head><body></body></html>
    /main/index.do:
      body: |
        <!doctype html><html lang="ko"><head><meta charset="utf-8"><title>숲마루 작은도서관</title></head>
        <body><nav><a href="/search.do">자료 검색</a> <a href="/program.do">문화 행사</a> <a href="/guide.do">이용 안내</a></nav><h1>숲마루 작은도서관</h1>
        <aside><form method="post" action="/login.do"><input name="id" placeholder="아이디"><input type="password" name="pw" placeholder="비밀번호"><button>로그인</button></form></aside>
        <p>주민 누구나 한 번에 다섯 권까지 이 주 동안 빌릴 수 있습니다. 평일은 오전 아홉 시부터 오후 여덟 시까지 열고, 월요일은 쉽니다. 어린이 열람실에는 그림책 삼천 권이 준비되어 있습니다.</p><h2>알림</h2><ul><li><a href="/board/311.do">봄 독서 교실 참가자 모집</a></li><li><a href="/board/310.do">이달의 새 책 120권이 들어왔습니다</a></li><li><a href="/board/309.do">토요일 그림책 읽어 주기 자원봉사 안내</a></li></ul></body></html>

- name: kisan-mandi-bhav
  language: hi
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="hi"><head><meta charset="utf-8"><meta http-equiv="refresh" content="300"><meta name="robots" content="noindex"><title>आज का मंडी भाव</title></head>
        <body><h1>सूरजखेड़ा मंडी: आज के भाव</h1><p>सभी भाव रुपये प्रति क्विंटल में हैं। यह पन्ना हर पाँच मिनट में अपने आप ताज़ा होता है।</p>
        <table><tr><th>फसल</th><th>न्यूनतम</th><th>अधिकतम</th></tr><tr><td>गेहूँ</td><td>2310</td><td>2580</td></tr><tr><td>चना</td><td>5200</td><td>5640</td></tr><tr><td>सरसों</td><td>5050</td><td>5475</td></tr><tr><td>सोयाबीन</td><td>4120</td><td>4490</td></tr></table>
        <p>नीलामी सुबह दस बजे शुरू होती है। किसान भाई उपज सुखाकर और साफ़ करके लाएँ। रविवार को मंडी बंद रहेगी।</p><a href="/pichhle-bhav">पिछले भाव</a> <a href="/sampark">संपर्क</a></body></html>

- name: brouwerij-de-kluut
  language: nl
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="nl"><head><meta charset="utf-8"><title>Brouwerij De Kluut</title></head>
        <body><div id="age-gate" role="dialog"><h2>Ben je 18 jaar of ouder?</h2><button onclick="this.parentNode.remove()">Ja</button><button>Nee</button></div>
        <nav><a href="/bieren">Bieren</a> <a href="/proeflokaal">Proeflokaal</a> <a href="/rondleiding">Rondleiding</a> <a href="/verkooppunten">Verkooppunten</a></nav>
        <main><h1>Gebrouwen achter de dijk</h1><p>In een oude aardappelschuur brouwen we met gerst van de buren en hop uit eigen tuin. Vier bieren zijn er het hele jaar, en elk seizoen komt er één bij.</p><h2><a href="/bieren/wadloper">Wadloper</a></h2><p>Een fris witbier met zeekraal en citroenschil.</p><h2><a href="/bieren/springtij">Springtij</a></h2><p>Een donkere dubbel die drie maanden op hout heeft gelegen.</p><p>Het proeflokaal is open van vrijdag tot en met zondag. Elke zaterdag om twee uur leiden we je rond langs de ketels.</p></main></body></html>

- name: namewright
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Namewright - Buy a domain, sell a domain, park a domain</title></head>
        <body><nav><a href="/register">Register</a> <a href="/transfer">Transfer</a> <a href="/market">Marketplace</a> <a href="/pricing">Pricing</a> <a href="/help">Help</a> <a href="/account">Sign in</a></nav>
        <h1>A registrar that charges the same in year two</h1><form action="/search"><input name="q" placeholder="Is your domain available?"><button>Search</button></form>
        <p>Namewright is a staff-owned registrar that has looked after 90,000 names since 2011. Privacy, DNS hosting and mail forwarding come with each one.</p><h2>Premium domains for sale</h2><ul><li><a href="/market/fernloop">fernloop.test</a>: buy now for $900</li><li><a href="/market/oakmeter">oakmeter.test</a>: make an offer</li></ul>
        <h2>Not ready to build?</h2><p>Domain parking is free. Choose a coming soon page or a "this domain is for sale" form, and we pass enquiries on to you.</p><footer><a href="/about">About us</a> <a href="/jobs">Jobs</a> <a href="/abuse">Report abuse</a></footer></body></html>

- name: kdv-hesapla
  language: tr
  kind: site
  routes:
    /: &kdv
      body: |
        <!doctype html><html lang="tr"><head><meta charset="utf-8"><title>KDV Hesapla</title></head>
        <body><h1>KDV hesaplama</h1><noscript>Hesaplama için JavaScript gereklidir.</noscript><form><label>Tutar <input type="number" id="t"></label><label>Oran <select id="o"><option>20</option><option>10</option><option>1</option></select></label><output id="s"></output></form>
        <h2>Nasıl hesaplanır?</h2><p>Vergi hariç tutarı oranla çarpıp yüze bölerseniz vergiyi bulursunuz. Örneğin 500 liralık bir hizmette yüzde yirmi oranla vergi 100 lira, toplam ise 600 lira olur.</p><h2>Dahil tutardan geri gitmek</h2><p>Elinizde yalnızca fişteki toplam varsa onu 1,20 ile bölün. Çıkan sayı matrah, aradaki fark ise vergidir. Sonuçlar en yakın kuruşa yuvarlanır. Fatura kesmeden önce ürününüz için geçerli oranı mali müşavirinize sormayı unutmayın.</p>
        <script>t.oninput=o.onchange=function(){s.value=(t.value*(1+o.value/100)).toFixed(2)}</script></body></html>
    "*": *kdv

- name: quillpost-status
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Quillpost Status: 502 Bad Gateway errors</title></head>
        <body><nav><a href="/history">History</a> <a href="/uptime">Uptime</a> <a href="/subscribe">Subscribe</a></nav><h1>Some services are temporarily unavailable</h1>
        <h2><a href="/incidents/412">502 Bad Gateway errors in webmail</a></h2><p><b>10:42, monitoring.</b> We rolled back this morning's proxy change and error rates are falling. No mail was lost.</p><p><b>10:05, investigating.</b> About one request in five is failing with "upstream connect error". Desktop and phone apps are not affected.</p>
        <table><tr><td>Webmail</td><td>Partial outage</td></tr><tr><td>Incoming mail</td><td>Operational</td></tr><tr><td>Outgoing mail</td><td>Operational</td></tr><tr><td>Calendar</td><td>Operational</td></tr></table><h2>Scheduled maintenance</h2><p>Search will be down for maintenance on Sunday from 02:00 to 03:00 UTC while we rebuild its index.</p></body></html>

- name: elaiones-avras
  language: el
  kind: site
  routes:
    /: {status: 301, headers: {Location: "OTHER/?utm_source=old-domain&ref=ORIGIN"}}
  other:
    /:
      body: |
        <!doctype html><html lang="el"><head><meta charset="utf-8"><title>Ελαιώνες Αύρας</title></head>
        <body><nav><a href="/ladi">Το λάδι μας</a> <a href="/ktima">Το κτήμα</a> <a href="/paraggelies">Παραγγελίες</a> <a href="/epikoinonia">Επικοινωνία</a></nav><h1>Ελαιώνες Αύρας</h1>
        <p>Καλλιεργούμε δύο χιλιάδες ελαιόδεντρα σε πλαγιές που βλέπουν τη θάλασσα. Μαζεύουμε τον καρπό με το χέρι τον Νοέμβριο και τον πηγαίνουμε στο ελαιοτριβείο την ίδια μέρα.</p><h2>Η νέα σοδειά έφτασε</h2><p>Το φετινό αγουρέλαιο διατίθεται σε φιάλη μισού λίτρου και σε δοχείο των πέντε. Στέλνουμε σε όλη τη χώρα μέσα σε τρεις εργάσιμες. Κάθε Σάββατο το κτήμα είναι ανοιχτό για γευσιγνωσία.</p></body></html>

- name: saaristolautta
  language: fi
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/istunto?returnUrl=%2Ffi%2F"}}
    /istunto: {status: 302, headers: {Location: "/fi/", Set-Cookie: "sid=4c1e90aa; Path=/; HttpOnly"}}
    /fi/:
      body: |
        <!doctype html><html lang="fi"><head><meta charset="utf-8"><title>Saaristolautta Tiira</title></head>
        <body><nav><a href="/fi/aikataulut">Aikataulut</a> <a href="/fi/hinnat">Hinnat</a> <a href="/fi/saaret">Saaret</a> <a href="/sv/">På svenska</a></nav><h1>Lautalla ulkosaaristoon</h1>
        <p>Tiira liikennöi toukokuusta syyskuuhun kolmesti päivässä. Lähdöt kalasatamasta ovat kello 9, 13 ja 17, ja matka majakalle kestää viisikymmentä minuuttia.</p><p>Aikuisen menopaluu maksaa 18 euroa ja lapsen 8 euroa. Polkupyörät ja koirat kulkevat maksutta. Aluksella on pieni kahvila. Kovalla tuulella vuoro voidaan perua, jolloin ilmoitamme asiasta tekstiviestillä.</p></body></html>

- name: rom-mai-massage
  language: th
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="th"><head><meta charset="utf-8"><title>ร่มไม้นวดแผนไทย</title></head>
        <body><h1>ร่มไม้นวดแผนไทย</h1><p>ร้านนวดเล็กๆในบ้านไม้ริมคลองเปิดให้บริการมากว่าสิบห้าปี หมอนวดทุกคนผ่านการอบรมและมีใบรับรอง ลูกประคบของเราทำเองจากสมุนไพรที่ปลูกในสวนหลังร้าน</p>
        <ul><li>นวดไทยชั่วโมงละสามร้อยบาท</li><li>นวดเท้าชั่วโมงละสองร้อยห้าสิบบาท</li><li>นวดประคบสมุนไพรเก้าสิบนาทีห้าร้อยบาท</li></ul><p>เปิดทุกวันตั้งแต่สิบโมงเช้าถึงสามทุ่ม ร้านอยู่สุดซอยต้นลำพูและมีที่จอดรถด้านหน้า</p>
        <iframe src="https://phaenthi.test/embed?p=rommai" title="แผนที่" width="400" height="240"></iframe></body></html>

- name: tinyrope
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><meta charset="utf-8"><title>tinyrope</title>
        <pre>
        tinyrope - a rope data structure in one C file

        Insert and delete in logarithmic time. No dependencies. Public domain.
        It works on anything with a C99 compiler. Windows builds coming soon.

        <a href="tinyrope-1.4.tar.gz">tinyrope-1.4.tar.gz</a>   11K
        <a href="manual.html">manual</a>
        <a href="changes.html">changes</a>

        Patches to dev@tinyrope.test
        </pre></html>

- name: kargah-kashi
  language: fa
  kind: site
  routes:
    /: &kashi
      body: |
        <!doctype html><html lang="fa" dir="rtl"><head><meta charset="utf-8"><title>کارگاه کاشی لاجورد</title></head>
        <body><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"><nav><a href="/products">محصولات</a> <a href="/classes">کلاس‌ها</a> <a href="/contact">تماس</a></nav><h1>کارگاه کاشی لاجورد</h1>
        <p>ما کاشی هفت‌رنگ را به همان روش قدیمی می‌سازیم: طرح با دست کشیده می‌شود، لعاب در خود کارگاه آماده می‌شود و هر قطعه دو بار به کوره می‌رود. برای آشپزخانه، حوض و سردر خانه سفارش می‌پذیریم و کار را در چهار هفته تحویل می‌دهیم.</p><h2>دورهٔ بهار</h2><p>کلاس مقدماتی پنجشنبه‌ها از ساعت نه تا دوازده برگزار می‌شود. ابزار و مواد با ماست و در پایان دوره کاشی‌های خود را به خانه می‌برید.</p></div><script defer src="/static/js/main.7c20.js"></script></body></html>
    "*": *kashi

- name: access-denied-rooms
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Access Denied</title></head>
        <body><h1>ACCESS DENIED</h1><p>You do not have permission to leave. You have sixty minutes to change that.</p><nav><a href="/rooms">Rooms</a> <a href="/book">Book</a> <a href="/vouchers">Gift vouchers</a> <a href="/find-us">Find us</a></nav>
        <p>Three escape rooms in the basement of a former telephone exchange, for teams of two to six.</p><h2><a href="/rooms/forbidden">403 Forbidden</a></h2><p>Break into the archive before the night guard finishes his round. Our gentlest room, good for families.</p><h2><a href="/rooms/human">Prove You Are Human</a></h2><p>The ship's computer has doubts about its crew. Only one team in four gets out.</p><p>From £22 a player. Open Wednesday to Sunday, noon until ten, at 5 Cable Yard.</p></body></html>

- name: hop-tac-xa-che
  language: vi
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="vi"><head><meta charset="utf-8"><title>Hợp tác xã Chè Đồi Sương</title></head>
        <body><div class="notice">Trình duyệt của bạn đã cũ và không được hỗ trợ. Vui lòng nâng cấp để có trải nghiệm tốt hơn. <button>Đóng</button></div><div class="bar">Website mới đang được xây dựng, sắp ra mắt!</div>
        <nav><a href="/san-pham">Sản phẩm</a> <a href="/vung-trong">Vùng trồng</a> <a href="/dai-ly">Đại lý</a> <a href="/lien-he">Liên hệ</a></nav><h1>Hợp tác xã Chè Đồi Sương</h1>
        <p>Bốn mươi hai hộ gia đình cùng chăm sóc ba mươi héc ta chè theo hướng hữu cơ. Búp chè được hái vào sáng sớm và sao ngay trong ngày để giữ hương cốm tự nhiên.</p><ul><li><a href="/san-pham/non-tom">Chè nõn tôm</a>: 180.000 đồng một gói</li><li><a href="/san-pham/sen">Chè ướp sen</a>: 260.000 đồng một hộp</li></ul><p>Chúng tôi giao hàng toàn quốc và đón khách tham quan vào cuối tuần.</p></body></html>

- name: cinema-felinar
  language: ro
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/Default.aspx?lang=ro&AspxAutoDetectCookieSupport=1"}}
    /Default.aspx:
      body: |
        <!doctype html><html lang="ro"><head><meta charset="utf-8"><title>În curând | Cinema Felinar</title></head>
        <body><form id="form1" method="post" action="Default.aspx"><input type="hidden" name="__VIEWSTATE" value="dDwtMTI3OTMzNDM4NDs7Pg==">
        <div class="cont">Card de fidelitate <input name="card"> Parolă <input type="password" name="pin"><input type="submit" value="Autentificare"></div>
        <a href="Program.aspx">Program</a> <a href="Bilete.aspx">Bilete</a> <a href="Contact.aspx">Contact</a><h1>În curând la Cinema Felinar</h1>
        <h2><a href="Film.aspx?id=88">Ultimul tren spre baltă</a></h2><p>Un impiegat ajuns la pensie refuză să închidă gara în care a lucrat toată viața. Comedie, 96 de minute, de vineri la ora 19.</p><h2><a href="Film.aspx?id=91">Vulpea de hârtie</a></h2><p>Animație dublată, sâmbătă și duminică la ora 11.</p>
        <p>Sala noastră are 140 de locuri și funcționează din 1957 pe strada Teilor Bătrâni. Biletul costă 22 de lei, iar marțea elevii și pensionarii plătesc jumătate.</p></form></body></html>
