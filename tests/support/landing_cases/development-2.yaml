# Homepages that are not the site (30), then real sites that resemble them (30).

- name: kaede-kagu
  language: ja
  kind: challenge
  routes:
    /: &kaede
      headers: {Cache-Control: no-store}
      body: |
        <!doctype html><html lang="ja"><head><meta charset="utf-8"><title>かえで家具オンラインストア</title></head>
        <body><header><img src="/_mb/logo.png" alt="かえで家具"></header>
        <main><h1>お買い物を続ける前に</h1>
        <p>いつもご利用いただきありがとうございます。お客様のネットワークから通常より多くのアクセスが確認されました。お手数ですが、下のパズルのピースを右へ動かして絵を完成させてください。</p>
        <form method="post" action="/_mb/answer"><canvas id="pz" width="320" height="160"></canvas><input type="range" name="x" min="0" max="320" value="0"><input type="hidden" name="t" value="c91f07ab5e2d44"><button>送信する</button></form>
        <p>この画面が繰り返し表示される場合は、VPNを切断し、しばらく時間をおいてからお試しください。</p>
        <small>受付番号 7F21-90AC-33D8 ／ Monban Edge</small></main><script src="/_mb/pz.js"></script></body></html>
    "*": *kaede

- name: biletkovani
  language: tr
  kind: challenge
  routes:
    /: {status: 302, headers: {Location: "/kalkan/kontrol?devam=%2F&k=81be20"}}
    /kalkan/kontrol:
      body: |
        <!doctype html><html lang="tr"><head><meta charset="utf-8"><title>Bilet Kovanı</title><meta name="robots" content="noindex,nofollow"></head>
        <body><h1>Küçük bir adım kaldı</h1>
        <p>Biletlerin otomatik yazılımlar tarafından toplanmasını önlemek için ziyaretçilerimizi kontrol ediyoruz. Devam etmek için resimde gördüğünüz altı karakteri kutuya yazın.</p>
        <form method="post"><img src="/kalkan/resim?k=81be20" alt="karakterler"><input name="yanit" maxlength="6" autocomplete="off"><button>Devam et</button></form>
        <p><a href="/kalkan/kontrol?devam=%2F&amp;yenile=1">Okuyamadım, başka resim göster</a></p>
        <footer>SurKapı altyapısı · İşlem no: 40917726</footer></body></html>

- name: zapchasti-sever
  language: ru
  kind: challenge
  routes:
    /: &sever
      body: |
        <!DOCTYPE html><html lang="ru"><head><meta charset="utf-8"><title>Секундочку…</title></head>
        <body><div class="spin"></div><h2>Убеждаемся, что запрос отправил человек, а не программа</h2>
        <p>Ваш браузер сейчас решает небольшую вычислительную задачу. Обычно это занимает не больше пяти секунд, после чего нужная страница откроется сама. Не закрывайте вкладку.</p>
        <h3>Почему я это вижу?</h3><p>Владелец ресурса включил фильтрацию автоматического трафика. С вашего адреса поступало много похожих обращений: так бывает, если вы пользуетесь общей сетью, анонимайзером или расширением, которое загружает страницы в фоне. Для прохождения проверки должны быть разрешены файлы cookie.</p>
        <p>Код обращения: 5d0e-77a1-b3c9. <a href="OTHER/">Заслон-Веб</a></p>
        <script id="task" type="application/json">{"salt":"e7710cc2","bits":18}</script><script src="/.zaslon/work.js"></script></body></html>
    "*": *sever

- name: passagens-tucano
  language: pt
  kind: challenge
  routes:
    /: &tucano
      status: 429
      body: |
        <!doctype html><html lang="pt-BR"><head><meta charset="utf-8"><title>Passagens Tucano | Viaje pagando menos</title><meta name="description" content="Passagens de ônibus para todo o Brasil."></head>
        <body><nav><a href="/">Início</a> <a href="/ajuda">Ajuda</a> <a href="/termos">Termos</a></nav>
        <h1>Tem gente aí do outro lado?</h1><p>Algo na sua navegação pareceu automatizado. Aperte e segure o botão abaixo até a barra encher para confirmar que você é uma pessoa.</p>
        <div id="porteiro-captcha"><button>Aperte e segure</button></div><p>Referência: 0c6a2f90-41de</p><script src="/porteiro/v3/hold.js"></script></body></html>
    "*": *tucano

- name: stadtwerke-erlenau
  language: de
  kind: refused
  routes:
    /: &erlenau
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>Stadtwerke Erlenau</title></head>
        <body><img src="/wappen.svg" alt="Stadtwerke Erlenau"><h1>Das hat leider nicht geklappt</h1>
        <p>Ihre Anfrage wurde von unserem Schutzsystem als unzulässig eingestuft und abgewiesen. Automatisierte Abrufe unseres Angebots sind nicht gestattet.</p>
        <p>Sollte es sich um einen Irrtum handeln, schreiben Sie bitte an <a href="mailto:it@stadtwerke-erlenau.test">it@stadtwerke-erlenau.test</a> und nennen Sie die folgenden Angaben.</p>
        <table><tr><td>Vorgang</td><td>11840277639105528</td></tr><tr><td>Ihre Adresse</td><td>203.0.113.48</td></tr><tr><td>Regel</td><td>UA-114</td></tr></table>
        <a href="javascript:history.back()">Zurück</a></body></html>
    "*": *erlenau

- name: hanbyeol-edu
  language: ko
  kind: refused
  routes:
    /:
      body: |
        <html><head><meta charset="utf-8"><title>알림</title></head><body><center><br><br>
        <h2>요청하신 접속은 보안 정책에 따라 차단되었습니다.</h2>
        <table border="1" cellpadding="6"><tr><td>탐지 시각</td><td>2025-03-11 14:02:51</td></tr><tr><td>접속 주소</td><td>198.51.100.23</td></tr><tr><td>차단 사유</td><td>허용되지 않은 클라이언트</td></tr></table>
        <p>정상적인 이용 중에 이 화면이 나타났다면 위 내용을 전산 담당자에게 알려 주시기 바랍니다.</p><p>SeongByeok 웹방화벽</p></center></body></html>

- name: souq-alwaha
  language: ar
  kind: refused
  routes:
    /: &waha
      status: 403
      body: |
        <!doctype html><html lang="ar" dir="rtl"><head><meta charset="utf-8"><title>سوق الواحة</title></head>
        <body><header><a href="/">سوق الواحة</a> <a href="/offers">العروض</a> <a href="/branches">الفروع</a> <a href="/help">المساعدة</a></header>
        <h1>نعتذر، لا يمكننا تلبية طلبك</h1><p>تم حظر عنوانك لأنه يتبع مركز بيانات صدر عنه نشاط مخالف لشروط الاستخدام. لن تتمكن من تصفح المتجر من هذا الاتصال.</p>
        <p>رقم الحادثة: 662-90415</p><footer>الحماية مقدمة من حصن نت</footer></body></html>
    "*": *waha

- name: personal-granvik
  language: sv
  kind: login
  routes:
    /: {status: 302, headers: {Location: "OTHER/valj?tjanst=personal&ater=ORIGIN%2F"}}
  other:
    /valj:
      body: |
        <!doctype html><html lang="sv"><head><meta charset="utf-8"><title>Nyckelbron – välj metod</title><meta name="description" content="Säker identifiering för offentlig sektor."></head>
        <body><h1>Hur vill du identifiera dig?</h1><p>Du är på väg till <b>Granviks personalwebb</b>. Välj ett av alternativen för att fortsätta.</p>
        <ul><li><a href="/metod/mobil">E-legitimation i mobilen</a></li><li><a href="/metod/kort">Tjänstekort i kortläsare</a></li><li><a href="/metod/sms">Engångskod via sms</a></li></ul>
        <p>Identifiera dig aldrig på uppmaning av någon som ringer upp dig. Stäng alla fönster när du är klar om du delar dator med andra.</p>
        <footer><a href="/hjalp">Hjälp</a> <a href="/tillganglighet">Tillgänglighet</a> <a href="/personuppgifter">Personuppgifter</a></footer></body></html>

- name: yunlan-oa
  language: zh
  kind: login
  routes:
    /:
      body: |
        <!doctype html><html lang="zh-CN"><head><meta charset="utf-8"><title>云岚协同办公平台</title><meta name="description" content="云岚集团协同办公平台"></head>
        <body><div class="banner"><h1>云岚协同办公平台</h1><p>高效 · 协同 · 安全</p></div>
        <form method="post" action="/sys/check"><input name="gh" placeholder="工号"><input name="mm" type="password" placeholder="密码"><label><input type="checkbox" name="jz">记住我</label><button>进入系统</button></form>
        <a href="/sys/reset">忘记密码</a> <a href="/sys/qr">扫码登录</a> <a href="/sys/help">使用帮助</a>
        <p>本系统仅限内部员工使用。连续五次输入错误，账号将被锁定三十分钟。</p><footer>版权所有 云岚集团信息中心　服务电话：010-5550-0142</footer></body></html>

- name: espace-brumaire
  language: fr
  kind: login
  routes:
    /: {status: 303, headers: {Location: "/acces?suite=%2F"}}
    /acces:
      body: |
        <!doctype html><html lang="fr"><head><meta charset="utf-8"><title>Mutuelle Brumaire</title></head>
        <body><main><h1>Content de vous revoir</h1><p>Saisissez l’adresse liée à votre compte. Nous vous enverrons un lien valable dix minutes pour ouvrir votre session.</p>
        <form method="post"><label>Adresse électronique <input type="email" name="identifiant" autocomplete="username" required></label><input type="hidden" name="suite" value="/"><button>Recevoir mon lien</button></form>
        <p>ou <a href="/acces/entreprise">continuer avec mon compte professionnel</a></p></main>
        <footer><a href="/mentions">Mentions légales</a> <a href="/confidentialite">Confidentialité</a> <a href="/acces/aide">Je n’ai rien reçu</a></footer></body></html>

- name: portal-tzofit
  language: he
  kind: login
  routes:
    /:
      body: |
        <html><head><meta http-equiv="refresh" content="0;url=/knisa.aspx"></head><body></body></html>
    /knisa.aspx:
      body: |
        <!doctype html><html lang="he" dir="rtl"><head><meta charset="utf-8"><title>צופית – פורטל ספקים</title></head>
        <body><h1>כניסה לפורטל הספקים</h1><form method="post" action="knisa.aspx"><input type="hidden" name="__VIEWSTATE" value="dDwtMTQ4OTIxNzs7Pg==">
        <label>מספר ספק <input name="txtSapak"></label><label>סיסמה <input type="password" name="txtSisma"></label><input type="submit" value="כניסה"></form><a href="shichzur.aspx">שכחתי סיסמה</a>
        <p>המערכת מיועדת למשתמשים מורשים בלבד. כל הפעולות במערכת נרשמות ונשמרות לצורכי בקרה. אין להעביר את פרטי הכניסה לאדם אחר, גם אם הוא עובד באותה חברה. יש להחליף את הסיסמה אחת לתשעים יום. חשבון שלא נעשה בו שימוש במשך חצי שנה יינעל, ופתיחתו מחדש תיעשה רק לאחר פנייה בכתב למחלקת הרכש. בסיום העבודה יש להתנתק ולסגור את הדפדפן.</p></body></html>

- name: jarviseudun-viesti
  language: fi
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "OTHER/valinnat?julkaisu=jv&paluu=ORIGIN%2F"}}
  other:
    /valinnat:
      body: |
        <!doctype html><html lang="fi"><head><meta charset="utf-8"><title>Järviseudun Viesti on osa Kaisla Mediaa</title></head>
        <body><h1>Sinä päätät tiedoistasi</h1>
        <p>Me ja 143 kumppaniamme tallennamme laitteellesi tunnisteita ja luemme niitä, jotta voimme näyttää sinulle sopivia juttuja ja mainoksia, mitata yleisömääriä sekä kehittää palvelujamme. Osa kumppaneista käsittelee tietojasi oikeutetun edun perusteella.</p>
        <ul><li>Tietojen tallentaminen laitteelle</li><li>Kohdennettu mainonta ja sen mittaaminen</li><li>Tarkkojen sijaintitietojen käyttö</li></ul>
        <p>Valintasi koskee kaikkia konsernin julkaisuja ja on voimassa vuoden. Voit muuttaa sitä milloin tahansa sivun alalaidan linkistä. Kun olet tehnyt valinnan, palautamme sinut sivulle, jolle olit menossa.</p>
        <form method="post" action="/tallenna"><input type="hidden" name="paluu" value="ORIGIN/"><button name="v" value="1">Sopii minulle</button><button name="v" value="0">Vain välttämättömät</button></form>
        <a href="/kumppanit">Kumppanit</a> <a href="/tietosuoja">Tietosuoja</a> <a href="/evasteet">Evästeet</a></body></html>

- name: browar-trzy-sosny
  language: pl
  kind: gate
  routes:
    /: &sosny
      body: |
        <!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Browar Trzy Sosny – piwo z charakterem</title><meta name="description" content="Rzemieślnicze piwa warzone na Podlasiu."></head>
        <body><img src="/logo.svg" alt="Browar Trzy Sosny"><h1>Zanim nalejemy, zdradź swój rocznik</h1>
        <p>Treści w serwisie są przeznaczone wyłącznie dla osób pełnoletnich. Podaj datę urodzenia, aby wejść.</p>
        <form method="post" action="/wejscie"><input name="d" placeholder="DD" size="2"><input name="m" placeholder="MM" size="2"><input name="r" placeholder="RRRR" size="4"><label><input type="checkbox" name="p"> Zapamiętaj na tym urządzeniu</label><button>Wchodzę</button></form>
        <footer>Nigdy nie prowadź po alkoholu. <a href="/regulamin">Regulamin</a> <a href="/prywatnosc">Prywatność</a></footer></body></html>
    "*": *sosny

- name: pinefork-courier
  language: en
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "/notice/international"}}
    /notice/international:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>The Pinefork Courier</title><meta name="robots" content="noindex"></head>
        <body><img src="/masthead.svg" alt="The Pinefork Courier"><h1>Where are you reading from?</h1>
        <p>It looks as though you are outside the United States. Our publishing agreements differ from one territory to the next, so we need you to confirm your location before we can show you any of our pages. Some territories are not served at present. We will remember your answer on this device for thirty days, and you will not be asked again in that time.</p>
        <form method="post"><select name="territory"><option>United States</option><option>Canada</option><option>United Kingdom</option><option>European Economic Area</option><option>Somewhere else</option></select><button>Confirm and continue</button></form></body></html>

- name: ucetni-vrabec
  language: cs
  kind: gate
  routes:
    /: {status: 302, headers: {Location: "/prohlizec.html"}}
    /prohlizec.html:
      body: |
        <!doctype html><html lang="cs"><head><meta charset="utf-8"><title>Vrabec – účetnictví online</title></head>
        <body><h1>S tímto prohlížečem si bohužel nerozumíme</h1><p>Používáte program, který neznáme nebo který už výrobce neaktualizuje. Naše stránky v něm nelze otevřít. Nainstalujte si prosím některý z následujících a vraťte se k nám.</p>
        <ul><li><a href="https://kompas-browser.test/">Kompas 110 a novější</a></li><li><a href="https://rys-browser.test/">Rys 102 a novější</a></li><li><a href="https://vlna-browser.test/">Vlna 16 a novější</a></li></ul>
        <p>Na firemním počítači požádejte o pomoc svého správce.</p></body></html>

- name: eco-del-crinale
  language: it
  kind: gate
  routes:
    /: {status: 307, headers: {Location: "/scelta?da=ORIGIN%2F"}}
    /scelta:
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>L’Eco del Crinale – notizie dall’Appennino</title><meta name="description" content="Cronaca, sport e cultura delle valli."><link rel="canonical" href="ORIGIN/"></head>
        <body><h1>Come preferisci leggerci?</h1><section><h2>Gratis, con la pubblicità</h2><p>Acconsenti all’uso di cookie e strumenti di profilazione da parte nostra e di 212 partner. I ricavi degli annunci personalizzati pagano il lavoro della redazione. Puoi revocare il consenso quando vuoi.</p><form method="post"><button name="ok" value="1">Acconsento e proseguo</button></form></section>
        <section><h2>Senza tracciamento</h2><p>Con 2,99 euro al mese navighi con i soli cookie tecnici. Per accedere al giornale è necessario scegliere una delle due possibilità.</p><a href="/abbonati">Rifiuto e mi abbono</a></section>
        <footer><a href="/accedi">Sono già abbonato</a> <a href="/informativa">Informativa</a> <a href="/partner">Partner</a> <a href="/gerenza">Gerenza</a></footer></body></html>

- name: tuinhuisjes
  language: nl
  kind: parked
  routes:
    /: &tuin
      body: |
        <!doctype html><html lang="nl"><head><meta charset="utf-8"><title>tuinhuisjes.test</title><meta name="description" content="Een sterke naam voor uw volgende onderneming."></head>
        <body><h1>tuinhuisjes.test</h1><h2>Deze naam zoekt een nieuwe eigenaar</h2><p>Kort, duidelijk en makkelijk te onthouden. Neem hem vandaag over voor € 2.450 of huur hem voor € 59 per maand.</p>
        <h3>Zo werkt het</h3><ol><li>U doet een bod of accepteert de vraagprijs.</li><li>Uw betaling staat veilig op onze derdengeldenrekening.</li><li>Binnen een werkdag ontvangt u de verhuiscode.</li></ol>
        <form method="post" action="OTHER/bod"><input name="bedrag" placeholder="Uw bod"><input type="email" name="mail" placeholder="E-mail"><button>Verstuur</button></form>
        <p>Liever overleggen? Bel <a href="tel:+31205550133">020 555 0133</a> of mail <a href="mailto:verkoop@naamhaven.test">verkoop@naamhaven.test</a>.</p><footer>Bemiddeling door Naamhaven</footer></body></html>
    "*": *tuin

- name: segurosbaratos
  language: es
  kind: parked
  routes:
    /: &seguros
      body: |
        <!doctype html><html lang="es"><head><meta charset="utf-8"><title>segurosbaratos.test - Recursos e información</title><meta name="description" content="Encuentre aquí lo que busca sobre seguros baratos."></head>
        <body><h1>segurosbaratos.test</h1><p>Temas relacionados</p><ul><li><a href="/?q=seguro+coche&amp;tk=a81">Seguro de coche a terceros</a></li><li><a href="/?q=dental&amp;tk=a82">Seguro dental sin carencia</a></li><li><a href="/?q=prestamos&amp;tk=a83">Préstamos rápidos</a></li><li><a href="/?q=alarmas&amp;tk=a84">Alarmas para el hogar</a></li><li><a href="/?q=vuelos&amp;tk=a85">Vuelos de última hora</a></li></ul>
        <footer><small>Los enlaces patrocinados se generan automáticamente por terceros. Ni el titular del dominio ni Aparcalia mantienen relación con los anunciantes.</small> <a href="OTHER/privacidad">Privacidad</a></footer><script async src="OTHER/feed.js?d=segurosbaratos.test"></script></body></html>
    "*": *seguros

- name: brightloomery
  language: en
  kind: parked
  routes:
    /: {status: 302, headers: {Location: "OTHER/name/brightloomery"}}
  other:
    /name/brightloomery:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Brightloomery | Monikerie</title><meta name="description" content="A warm, crafted name for a textile or lighting brand."></head>
        <body><nav><a href="/">Monikerie</a> <a href="/browse">Browse</a> <a href="/sell">Sell</a> <a href="/pricing">Fees</a> <a href="/blog">Blog</a> <a href="/about">About</a></nav>
        <h1>Make brightloomery.test yours</h1><p>A warm, crafted name that would suit a weaving studio, a lighting label or a design school. Four people have shortlisted it this week.</p>
        <p><b>$3,895</b> outright, or twelve payments of $349.</p><a href="/checkout/brightloomery">Add to basket</a> <a href="/offer/brightloomery">Suggest a price</a>
        <h2>What you get</h2><p>Full ownership of the address, the logo shown above and a transfer handled by our team, usually within a day. We hold your money until the name is in your registrar account.</p>
        <h2>You may also like</h2><a href="/name/weftwell">Weftwell</a> <a href="/name/lumenry">Lumenry</a></body></html>

- name: elaionas-myrtias
  language: el
  kind: placeholder
  routes:
    /:
      body: |
        <!doctype html><html lang="el"><head><meta charset="utf-8"><title>Ελαιώνας Μυρτιάς</title><meta name="description" content="Ελαιώνας Μυρτιάς"></head>
        <body><h1>Κάτι όμορφο ωριμάζει εδώ</h1><p>Η ιστοσελίδα μας δεν είναι ακόμη έτοιμη. Αφήστε το email σας και θα σας ειδοποιήσουμε μόλις ανοίξουμε.</p>
        <div id="countdown" data-until="2027-04-01"><b>00</b> ημέρες <b>00</b> ώρες <b>00</b> λεπτά</div>
        <form method="post" action="/notify"><input type="email" name="e"><button>Ειδοποιήστε με</button></form>
        <a href="https://fotogrid.test/elaionas">Fotogrid</a> <a href="mailto:info@elaionas-myrtias.test">info@elaionas-myrtias.test</a><script src="/assets/countdown.js"></script></body></html>

- name: gomsu-anlac
  language: vi
  kind: placeholder
  routes:
    /:
      body: |
        <!doctype html><html lang="vi"><head><meta charset="utf-8"><title>Chào mừng đến với gomsu-anlac.test</title></head>
        <body><h1>Gói lưu trữ của bạn đã sẵn sàng!</h1><p>Đây là trang được máy chủ tạo tự động. Bạn nhìn thấy nó vì chủ sở hữu chưa tải nội dung nào lên.</p>
        <h2>Các bước tiếp theo</h2><ol><li>Mở bảng điều khiển bằng thông tin trong thư kích hoạt.</li><li>Tải mã nguồn vào thư mục <code>public_html</code>.</li><li>Xóa tệp <code>index.html</code> này.</li><li>Bật chứng chỉ SSL miễn phí trong mục Bảo mật.</li></ol>
        <p>Nếu bạn là khách truy cập, vui lòng quay lại sau.</p><a href="/webmail">Hộp thư</a> <a href="/panel">Bảng điều khiển</a> <a href="OTHER/huong-dan">Hướng dẫn</a><footer>Mây Tre Hosting · Hỗ trợ: 028 5550 0171</footer></body></html>

- name: pasika-lypova
  language: uk
  kind: placeholder
  routes:
    /: &pasika
      body: |
        <!doctype html><html lang="uk"><head><meta charset="utf-8"><title>pasika-lypova.test</title></head>
        <body><header><a href="OTHER/">ЛелекаХост</a> <a href="OTHER/taryfy">Тарифи</a> <a href="OTHER/vps">Сервери</a></header>
        <h1>Обслуговування цього сайту призупинено</h1><p>Найімовірніше, закінчився оплачений період або перевищено ліміти тарифу.</p>
        <h2>Ви власник?</h2><p>Поповніть баланс в <a href="OTHER/kabinet">особистому кабінеті</a>, і робота відновиться протягом п’ятнадцяти хвилин. Файли та бази даних зберігаються ще тридцять днів, після чого їх буде видалено.</p>
        <h2>Ви відвідувач?</h2><p>Спробуйте зайти пізніше або повідомте власника в інший спосіб.</p><footer>Цілодобова підтримка: help@lelekahost.test</footer></body></html>
    "*": *pasika

- name: koperasi-tunas
  language: id
  kind: placeholder
  routes:
    /:
      body: |
        <!DOCTYPE html><html lang="id"><head><meta charset="utf-8"><title>Halaman Uji Peladen Rajawali</title></head>
        <body><h1>Rajawali HTTP 2.6 berjalan dengan baik</h1><p>Halaman bawaan ini dipakai untuk menguji peladen web setelah pemasangan. Jika Anda dapat membacanya, perangkat lunak sudah aktif, tetapi belum ada situs yang diatur untuk alamat ini.</p>
        <h2>Untuk administrator</h2><p>Letakkan berkas Anda di <code>/var/www/html/</code>. Agar halaman ini tidak tampil lagi, ubah <code>/etc/rajawali/conf.d/bawaan.conf</code> lalu muat ulang layanan. Petunjuk lengkap tersedia di <a href="/manual/">buku panduan</a>.</p>
        <h2>Untuk pengunjung</h2><p>Proyek Rajawali hanya membuat perangkat lunaknya dan tidak mengelola alamat yang Anda tuju.</p></body></html>

- name: konyvtar-hollos
  language: hu
  kind: no_homepage
  routes:
    /:
      status: 404
      body: |
        <!doctype html><html lang="hu"><head><meta charset="utf-8"><title>Hollósi Városi Könyvtár</title><meta name="description" content="Katalógus, programok és nyitvatartás."></head>
        <body><nav><a href="/katalogus">Katalógus</a> <a href="/programok">Programok</a> <a href="/beiratkozas">Beiratkozás</a> <a href="/kapcsolat">Kapcsolat</a></nav>
        <h1>Ezt a lapot valaki kikölcsönözte</h1><p>A keresett oldal nincs a polcon. Próbálja meg a keresőt, vagy válasszon a menüből.</p><form action="/kereses"><input name="q"><button>Keresés</button></form>
        <footer>Nyitva keddtől szombatig 9 és 18 óra között. Malom utca 4., Hollós. info@konyvtar-hollos.test</footer></body></html>

- name: tiles-northmap
  language: en
  kind: no_homepage
  routes:
    /:
      status: 400
      type: application/json
      body: |
        {"error":"missing_parameter","message":"Expected a path of the form /{style}/{z}/{x}/{y}.png","request_id":"b7e1c04a"}

- name: pensiunea-afinul
  language: ro
  kind: server_error
  routes:
    /: &afinul
      body: |
        <!doctype html><html lang="ro"><head><meta charset="utf-8"><title>pensiunea-afinul.test | 502</title></head>
        <body><h1>Serverul de origine nu răspunde</h1><table><tr><td>Browserul tău<br>Funcționează</td><td>Nodul PunteCDN<br>Funcționează</td><td>pensiunea-afinul.test<br>Eroare</td></tr></table>
        <p>Proxy-ul nostru a încercat de trei ori să contacteze serverul, dar conexiunea a fost întreruptă. Reîncarcă pagina peste câteva minute. Dacă administrezi acest site, verifică dacă aplicația este pornită.</p>
        <p>Cod 502 · nod buc-03 · cerere 9a41d7e0c2</p><a href="OTHER/stare">Starea rețelei</a></body></html>
    "*": *afinul

- name: talad-baimai
  language: th
  kind: server_error
  routes:
    /: &baimai
      status: 500
      body: |
        <!doctype html><html lang="th"><head><meta charset="utf-8"><title>ตลาดใบไม้</title></head>
        <body><nav><a href="/">หน้าแรก</a> <a href="/plants">ต้นไม้</a> <a href="/pots">กระถาง</a> <a href="/contact">ติดต่อเรา</a></nav>
        <h1>ขออภัย ระบบขัดข้อง</h1><p>ไม่สามารถเชื่อมต่อฐานข้อมูลได้ในขณะนี้ ทีมงานได้รับแจ้งแล้ว กรุณาลองใหม่อีกครั้งในภายหลัง</p><footer>ตลาดใบไม้ โทร 02-555-0186</footer></body></html>
    "*": *baimai

- name: fjellrute
  language: nb
  kind: javascript_only
  routes:
    /: &fjell
      body: |
        <!doctype html><html lang="nb"><head><meta charset="utf-8"><title>Fjellrute – planlegg neste tur</title><meta name="description" content="Finn merkede stier, hytter og værvarsel for hele landet.">
        <script type="application/ld+json">{"@type":"WebSite","name":"Fjellrute","url":"ORIGIN/"}</script><link rel="stylesheet" href="/assets/main-4be1.css"></head>
        <body><a class="skip" href="#innhold">Hopp til innhold</a><fjell-app id="innhold"><div class="skeleton"></div><p>Snører skoene …</p></fjell-app>
        <footer><a href="/personvern">Personvern</a> <a href="/vilkar">Vilkår</a> © Fjellrute</footer>
        <script>window.__START__={"regioner":["nord","midt","vest","sør","øst"],"tekster":{"velkommen":"Finn turen som passer for deg og følget ditt","tom":"Vi fant ingen turer i dette området"}}</script><script type="module" src="/assets/main-91cf.js"></script></body></html>
    "*": *fjell

- name: sangeet-vatika
  language: hi
  kind: javascript_only
  routes:
    /:
      body: |
        <html lang="hi"><head><meta charset="utf-8"><title>संगीत वाटिका – सितार और तबला कक्षाएँ</title><meta name="description" content="बच्चों और बड़ों के लिए शास्त्रीय संगीत की कक्षाएँ।"></head>
        <frameset rows="100%,*" border="0"><frame src="OTHER/u/sangeetvatika/" name="main"><noframes><body><p>यह पृष्ठ फ़्रेम का उपयोग करता है, जिन्हें आपका ब्राउज़र नहीं दिखा सकता।</p></body></noframes></frameset></html>
  other:
    /u/sangeetvatika/:
      body: |
        <!doctype html><html lang="hi"><meta charset="utf-8"><title>संगीत वाटिका</title><h1>संगीत वाटिका</h1><p>सितार और तबले की कक्षाएँ हर शनिवार और रविवार सुबह दस बजे से होती हैं। पहली कक्षा निःशुल्क है।</p></html>

- name: naghsheh-yar
  language: fa
  kind: javascript_only
  routes:
    /:
      body: |
        <!doctype html><html lang="fa" dir="rtl"><head><meta charset="utf-8"><title>نقشه‌یار</title><style>html,body,#stage{height:100%;margin:0}#bar{width:40%;height:4px;background:#0a7}</style></head>
        <body><div id="stage"><svg width="48" height="48"><title>نشان نقشه‌یار</title><circle cx="24" cy="24" r="20"/></svg><div id="bar"></div><p>در حال آماده‌سازی، لطفاً کمی صبر کنید</p></div>
        <script>(function(){var s=document.createElement("script");s.src="/build/boot.7c2e.js";s.onload=function(){Boot.mount("#stage")};document.head.appendChild(s)})()</script></body></html>

- name: suutari-naskali
  language: fi
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="fi"><head><meta charset="utf-8"><title>Suutari Naskali</title></head>
        <body><h1>Suutari Naskali</h1><p>Korkolaput, pohjaukset, vetoketjut ja avaimet. Pienet työt odottaessa.</p><p>Torikuja 3, Koivulahti. Ma–pe 9–17, la 10–13.</p><p>Puh. <a href="tel:+358405550117">040 555 0117</a></p></body></html>

- name: trattoria-tre-gelsi
  language: it
  kind: site
  routes:
    /: &gelsi
      body: |
        <!doctype html><html lang="it"><head><meta charset="utf-8"><title>Trattoria Tre Gelsi</title><meta name="description" content="Cucina emiliana e pasta tirata a mano dal 1974."></head>
        <body><nav><a href="#menu">Menù</a> <a href="#dove">Dove siamo</a></nav><h1>Trattoria Tre Gelsi</h1><p>Dal 1974 tiriamo la sfoglia ogni mattina. Trenta coperti, un pergolato e il vino delle colline qui dietro.</p>
        <h2 id="menu">Menù</h2><ul><li>Tortelli di zucca, 11 €</li><li>Tagliatelle al ragù, 10 €</li><li>Coniglio al forno con patate, 15 €</li><li>Zuppa inglese, 5 €</li></ul>
        <h2 id="dove">Dove siamo</h2><p>Via dell’Argine 18, Borgo Gelsi. Chiuso il lunedì. Parcheggio gratuito nel cortile. Prenotazioni: <a href="tel:+390555550164">055 555 0164</a>.</p></body></html>
    "*": *gelsi

- name: slow-loaf
  language: en
  kind: site
  routes:
    /: &loaf
      body: |
        <!doctype html><html><head><meta charset="utf-8"><title>One loaf, slowly</title></head>
        <body><h1>One loaf, slowly</h1><p>This is the only bread I make, written down so that I can stop texting it to people.</p>
        <p>Stir together 500 g of strong flour, 380 g of cold water, 10 g of salt and a pinch of dried yeast. Cover the bowl and leave it on the counter overnight. In the morning, fold the dough over itself four times, shape it into a ball and let it sit for an hour while the oven heats with a lidded pot inside.</p>
        <p>Bake at 240 degrees for thirty minutes with the lid on and fifteen with it off. Wait until it is cool before you cut it. If it came out flat, your kitchen is warmer than mine: use less yeast next time.</p></body></html>
    "*": *loaf

- name: asagiri-dokusho
  language: ja
  kind: site
  routes:
    /: &asagiri
      body: |
        <!doctype html><html lang="ja"><head><meta charset="utf-8"><title>朝霧読書会</title></head>
        <body><h1>朝霧読書会</h1><p>毎月第二日曜日の朝八時から、川沿いの公民館の和室で開いている小さな読書会です。二〇一二年に四人で始め、今は十五人ほどが集まります。</p>
        <h2>進め方</h2><p>最近読んだ本を一冊持ち寄り、一人五分で紹介します。小説でも図鑑でも漫画でもかまいません。最後まで読めなかった本の話も歓迎します。</p>
        <h2>初めての方へ</h2><p>申し込みは要りません。お茶代の二百円だけお持ちください。聞くだけの参加もできます。八月と一月はお休みです。</p></body></html>
    "*": *asagiri

- name: angelforum-uferkante
  language: de
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="de"><head><meta charset="utf-8"><title>Uferkante – das Angelforum</title></head>
        <body><form method="post" action="/anmelden"><b>Bitte anmelden</b> <input name="name" placeholder="Benutzername"><input type="password" name="pw" placeholder="Passwort"><button>Anmelden</button> <a href="/passwort">Passwort vergessen?</a></form>
        <h1>Uferkante</h1><p>Fangberichte, Gerätetipps und Gewässerkunde für den Norden. Mitlesen kann jeder.</p>
        <table><tr><td><a href="/f/raubfisch">Raubfisch</a></td><td>Hecht, Zander und Barsch auf Kunstköder</td><td>4.812 Themen</td></tr><tr><td><a href="/f/friedfisch">Friedfisch</a></td><td>Futter, Montagen und lange Nächte am See</td><td>2.207 Themen</td></tr><tr><td><a href="/f/kueste">Küste</a></td><td>Meerforelle und Plattfisch vom Strand</td><td>1.530 Themen</td></tr></table>
        <h2>Neue Beiträge</h2><ul><li><a href="/t/9120">Zugang zum Mühlenteich gesperrt?</a></li><li><a href="/t/9118">Welche Schnur bei Frost</a></li><li><a href="/t/9111">Rolle knirscht nach Salzwasser</a></li></ul><a href="/impressum">Impressum</a></body></html>

- name: musee-du-sabot
  language: fr
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="fr"><head><meta charset="utf-8"><title>Musée du Sabot</title><script src="OTHER/biscotte-cmp.js"></script></head>
        <body><div role="dialog" aria-modal="true" id="consent"><h2>Avant de continuer</h2><p>Nous et nos partenaires utilisons des cookies pour mesurer l’audience, afficher des vidéos et personnaliser les contenus. Vous pouvez accepter, refuser ou paramétrer ces traceurs. Votre choix est conservé six mois et peut être modifié à tout moment.</p><button>Tout accepter</button><button>Tout refuser</button></div>
        <nav><a href="/visite">Visite</a> <a href="/collections">Collections</a> <a href="/scolaires">Scolaires</a></nav>
        <main><h1>Musée du Sabot</h1><p>Installé dans un ancien atelier, le musée présente huit cents paires de sabots et les machines qui les ont creusées. Démonstration chaque mercredi à 15 h.</p><p>Ouvert d’avril à octobre, de 10 h à 18 h. Entrée : 5 €, gratuite pour les enfants.</p></main></body></html>

- name: cerrajeria-el-pestillo
  language: es
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="es"><head><meta charset="utf-8"><title>Cerrajería El Pestillo</title><script src="OTHER/captcha/api.js" async defer></script></head>
        <body><h1>¿Acceso bloqueado? Abrimos su puerta</h1><p>Somos cerrajeros en Valdeolmo desde 1998. Abrimos sin romper, cambiamos bombines y reparamos persianas de comercios. Llegamos en media hora y damos el precio antes de empezar.</p><p>Apertura de día, 60 €. Noches y festivos, 95 €. Calle del Horno, 7. Urgencias: <a href="tel:+34915550148">915 550 148</a>.</p>
        <h2>Pida presupuesto</h2><form method="post" action="/enviar"><input name="nombre" placeholder="Nombre"><input name="tel" placeholder="Teléfono"><textarea name="mensaje"></textarea><p>Verifique que es humano</p><div class="captcha" data-sitekey="pk_71ac09"></div><noscript>Active JavaScript para completar la verificación.</noscript><button>Enviar</button></form></body></html>

- name: kolonihave-solbakken
  language: da
  kind: site
  routes:
    /:
      headers: {X-Robots-Tag: "noindex, nofollow"}
      body: |
        <!doctype html><html lang="da"><head><meta charset="utf-8"><meta name="robots" content="noindex,nofollow"><title>Haveforeningen Solbakken</title></head>
        <body><nav><a href="/vedtaegter">Vedtægter</a> <a href="/venteliste">Venteliste</a> <a href="/referater">Referater</a></nav><h1>Haveforeningen Solbakken</h1><p>Vi er 84 haver mellem banen og mosen. Stierne er åbne for alle i dagtimerne.</p>
        <h2>Vandet åbnes 5. april</h2><p>Husk at lukke hanerne i din have dagen før. Der er fælles arbejdsdag lørdagen efter, og foreningen giver frokost.</p><h2>Have 31 er til salg</h2><p>Den tilbydes først til ventelisten. Fremvisning søndag klokken 11.</p></body></html>

- name: packet-almanac
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Just a moment... why the web keeps checking your browser</title></head>
        <body><header><a href="/">Packet Almanac</a> <a href="/archive">Archive</a> <a href="/about">About</a> <a href="/feed.xml">Feed</a></header>
        <article><h1>“Verify you are human”</h1><time datetime="2025-02-09">9 February 2025</time><p>I kept a tally last month and was stopped 41 times. The wording hardly varies: “Checking your browser before accessing”, then “Enable JavaScript and cookies to continue”, and on a bad day, “Access denied. You have been blocked.”</p>
        <p>Behind the spinner, a script measures how your machine draws text and how quickly it does sums. Pass, and you get a cookie that lasts half an hour. My ten-year-old laptop failed one time in five, and my text browser never passed at all.</p>
        <p>If you run a small site, try caching and a plain rate limit first. They cut my own load by nine tenths, and nobody had to look for traffic lights.</p></article><a href="/2025/01/slow-dns">Previously: a week of slow DNS</a></body></html>

- name: domennyi-spravochnik
  language: ru
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ru"><head><meta charset="utf-8"><title>«Этот домен продаётся»: что делать, если имя занято</title></head>
        <body><nav><a href="/">Доменный справочник</a> <a href="/stati">Статьи</a> <a href="/slovar">Словарь</a> <a href="/o-proekte">О проекте</a></nav>
        <article><h1>Домен припаркован. Что это значит?</h1><p>Вы придумали название, набрали его в браузере и увидели надпись «Купить этот домен» рядом со столбиком рекламных ссылок. Это парковка: владелец не делает сайт, а ждёт покупателя и получает копейки за переходы.</p><p>Не спешите предлагать цену. Сначала посмотрите, когда истекает регистрация и что находилось по адресу раньше. Имя с плохой историей может годами мешать доставке почты. Если решитесь на сделку, платите только через посредника, который удержит деньги до передачи прав.</p></article>
        <a href="/stati/prodlenie">Как не пропустить продление</a> <a href="/stati/perenos">Перенос к другому регистратору</a></body></html>

- name: azulejos-maresia
  language: pt
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/pt/?origem=%2F&moeda=EUR&geo=auto"}}
    /pt/:
      body: |
        <!doctype html><html lang="pt-PT"><head><meta charset="utf-8"><title>Azulejos Maresia</title><link rel="alternate" hreflang="en" href="/en/"></head>
        <body><nav><a href="/pt/padroes">Padrões</a> <a href="/pt/restauro">Restauro</a> <a href="/pt/oficinas">Oficinas</a> <a href="/pt/contactos">Contactos</a> <a href="/en/">English</a></nav>
        <h1>Azulejos pintados à mão</h1><p>Moldamos, vidramos e cozemos cada peça na nossa oficina junto à ria. Reproduzimos padrões antigos a partir de um único fragmento e fazemos painéis por medida.</p><h2>Novidades</h2><p><a href="/pt/padroes/sargaco">Padrão Sargaço</a>, em verde e branco, a 6 € a unidade. Aos sábados há aulas de pintura para principiantes.</p></body></html>

- name: bageri-surdegen
  language: sv
  kind: site
  routes:
    /: {status: 302, headers: {Location: "OTHER/sv/start?lang=sv&from=ORIGIN%2F"}}
  other:
    /sv/start:
      body: |
        <!doctype html><html lang="sv"><head><meta charset="utf-8"><title>Bageri Surdegen</title><meta name="description" content="Stenugnsbageri och kafé i Alvik hamn."></head>
        <body><nav><a href="/sv/brod">Bröd</a> <a href="/sv/tartor">Tårtor</a> <a href="/sv/kafe">Kafé</a> <a href="/sv/om-oss">Om oss</a> <a href="/sv/kontakt">Kontakt</a></nav>
        <h1>Nybakat från klockan sju</h1><p>Vi bakar i stenugn med mjöl från gårdarna runt sjön. Degarna får jäsa över natten, och det som inte säljs under dagen blir skorpor.</p><h2>Den här veckan</h2><p>Rågbröd med kummin på tisdag, valnötslevain på torsdag och kardemummabullar varje dag. <a href="/sv/bestall">Beställ tårta</a> senast två dagar i förväg.</p><footer>Hamngatan 12. Öppet tisdag till lördag 7–16.</footer></body></html>

- name: atelier-houtduif
  language: nl
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="nl"><head><meta charset="utf-8"><title>Atelier Houtduif – meubelmakerij</title><meta name="description" content="Tafels en kasten op maat in massief hout."></head>
        <body><img src="/werkbank.jpg" alt="Een eiken tafelblad op de werkbank"><h1>Atelier Houtduif</h1><p>Meubels op maat sinds 1987 · Meubles sur mesure depuis 1987</p>
        <p><a href="/nl/">Welkom</a> | <a href="/fr/">Bienvenue</a></p><p><a href="/nl/tafels">Tafels</a> <a href="/nl/kasten">Kasten</a> <a href="/nl/contact">Contact</a></p><address>Zagerijstraat 9, Beukendaal</address></body></html>
    /nl/:
      body: |
        <!doctype html><html lang="nl"><meta charset="utf-8"><title>Atelier Houtduif</title><h1>Welkom in het atelier</h1><p>Wij maken tafels en kasten van eik en es uit eigen streek. De toonzaal is elke zaterdag open.</p><a href="/nl/tafels">Tafels</a></html>

- name: pado-radio
  language: ko
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="ko"><head><meta charset="utf-8"><title>파도 라디오 | 링크 모음</title><meta name="description" content="바닷가 마을의 소리를 전하는 팟캐스트"></head>
        <body><img src="/cover.jpg" alt="파도 라디오 표지"><h1>파도 라디오</h1><p>바닷가 마을의 소리와 이야기를 녹음합니다. 매주 목요일 저녁에 새 방송이 올라옵니다.</p>
        <ul><li><a href="https://sori-cast.test/pado/58">58화 새벽 어시장 듣기</a></li><li><a href="https://sori-cast.test/pado">지난 방송 전체</a></li><li><a href="https://fotogrid.test/padoradio">녹음 현장 사진</a></li><li><a href="https://huwon.test/pado">커피 한 잔 후원하기</a></li><li><a href="mailto:hello@pado-radio.test">사연 보내기</a></li></ul></body></html>

- name: ile-farby
  language: pl
  kind: site
  routes:
    /: &farba
      body: |
        <!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Ile farby? Kalkulator malowania</title><meta name="description" content="Policz, ile litrów farby kupić na pokój."></head>
        <body><h1>Ile farby potrzebujesz?</h1><form id="f"><label>Obwód pokoju w metrach <input type="number" name="o" value="16"></label><label>Wysokość ścian <input type="number" name="h" value="2.6" step="0.1"></label><label>Liczba warstw <input type="number" name="w" value="2"></label><output id="r">8,3 l</output></form>
        <h2>Jak to liczymy</h2><p>Mnożymy obwód przez wysokość i liczbę warstw, a wynik dzielimy przez dziesięć, bo litr typowej farby wystarcza na około dziesięć metrów kwadratowych. Nie odejmujemy okien ani drzwi, dzięki czemu zostaje zapas na poprawki. Świeży tynk chłonie więcej, więc najpierw go zagruntuj. Przy zmianie ciemnego koloru na jasny zaplanuj trzy warstwy. Sufit policz osobno.</p>
        <script>f.oninput=function(){r.value=(f.o.value*f.h.value*f.w.value/10).toFixed(1)+" l"}</script></body></html>
    "*": *farba

- name: passphrase-meter
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><title>Password strength meter</title><meta name="description" content="Estimate how long a password would take to guess, without it leaving your device."></head>
        <body><h1>How strong is that password?</h1><label>Enter a password <input type="password" id="p" autocomplete="off"></label><meter id="m" max="100"></meter>
        <h2>How the estimate works</h2><p>The meter looks for dictionary words, dates, repeats and keyboard runs, then counts the guesses needed to reach what is left. Everything happens in this tab, and it keeps working if you switch off your connection.</p>
        <h2>Getting a better result</h2><p>Length matters more than punctuation. Five unrelated words beat eight scrambled characters and are easier to type on a phone. Use a different one for each account and let a password manager remember them.</p><script src="/meter.js"></script></body></html>

- name: modelari-lhotka
  language: cs
  kind: site
  routes:
    /:
      type: text/html
      body: |
        <!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.0 Transitional//EN"><HTML><HEAD><META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=utf-8"><TITLE>Untitled Document</TITLE><SCRIPT LANGUAGE="JavaScript">function swap(n,s){document.images[n].src=s}</SCRIPT></HEAD>
        <BODY BGCOLOR=#FFFFCC><TABLE WIDTH=760><TR><TD COLSPAN=2><FONT SIZE=6>Klub železničních modelářů Lhotka</FONT></TD></TR><TR><TD VALIGN=top><A HREF=kolejiste.htm>Kolejiště</A><BR><A HREF=vystavy.htm>Výstavy</A><BR><A HREF=historie.htm>Historie</A><BR><A HREF=kniha.htm>Kniha návštěv</A></TD>
        <TD><FONT FACE=Arial SIZE=2>Vítejte! Stavíme modulové kolejiště v měřítku H0 podle místní trati ze sedmdesátých let. Scházíme se každý čtvrtek od 17 hodin v podkroví staré školy.<P>Vánoční výstava bude o druhém adventním víkendu, vstupné dobrovolné.<P><IMG SRC=delnik.gif> Fotogalerie je ve výstavbě.</FONT></TD></TR></TABLE><FONT SIZE=1>Optimalizováno pro rozlišení 800x600.</FONT></BODY></HTML>

- name: terzi-yuksuk
  language: tr
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="tr"><head><meta charset="utf-8"><title>Yüksük Terzihanesi</title><script async src="OTHER/tag.js?id=SY-40218"></script><script>window.dataLayer=window.dataLayer||[];function tag(){dataLayer.push(arguments)}tag("js",new Date());tag("config","SY-40218");</script></head>
        <body><noscript><iframe src="OTHER/ns.html?id=SY-40218" width="0" height="0" style="display:none"></iframe></noscript>
        <h1>Yüksük Terzihanesi</h1><p>Ismarlama takım elbise, gömlek ve her türlü tadilat. Paça aynı gün teslim edilir.</p><p>Çınaraltı Sokak 14, Kavaklı. Pazar hariç her gün 09.00–19.00.</p><p><a href="tel:+902125550192">0212 555 01 92</a> · <a href="/fiyatlar.html">Fiyatlar</a> · <a href="/kumaslar.html">Kumaşlar</a></p></body></html>

- name: makhbaz-alsunbula
  language: ar
  kind: site
  routes:
    /: &sunbula
      body: |
        <!doctype html><html lang="ar" dir="rtl"><head><meta charset="utf-8"><title>مخبز السنبلة</title></head>
        <body><h1>مخبز السنبلة</h1><p>خبز طابون ومناقيش وكعك بالسمسم من فرن الحطب كل صباح. نجهز طلبات الأفراح والمناسبات بحجز قبل يومين.</p><ul><li>منقوشة زعتر: نصف دينار</li><li>منقوشة جبنة: دينار</li><li>معمول بالتمر: ستة دنانير للكيلو</li></ul>
        <address>شارع المطحنة ١٢، حي الزيتون. يومياً من السادسة صباحاً حتى الثانية ظهراً. <a href="tel:+96265550127">06 555 0127</a></address></body></html>
    "*": *sunbula

- name: qingxi-chashe
  language: zh
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="zh-CN"><head><meta charset="utf-8"><title>青溪茶舍</title><script src="/js/jquery.min.js"></script><script src="/js/slider.js"></script></head>
        <body><div id="app"><h1>青溪茶舍</h1><p>我们在海拔八百米的山坡上种了四十亩茶，从采摘、杀青到烘焙都由自家完成。每年只采春秋两季，不用除草剂。</p><h2>今年的茶</h2><p>明前绿茶清甜带栗香，每百克九十元。桂花红茶用院里的老桂花窨制三遍，每百克七十元。冬季限定的炭焙乌龙即将上线。</p><h2>来山上坐坐</h2><p>茶舍周三至周日开放，可以跟着师傅学炒茶。从青溪镇乘三路车到终点站，沿石阶步行十分钟即到。</p><p>电话：0571-5550-0138</p></div></body></html>

- name: hostyng-sova
  language: uk
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="uk"><head><meta charset="utf-8"><title>Сова – купити домен, хостинг і паркування доменів</title></head>
        <body><nav><a href="/domeny">Домени</a> <a href="/hosting">Хостинг</a> <a href="/auktsion">Аукціон</a> <a href="/dovidka">Довідка</a> <a href="/vhid">Увійти</a></nav>
        <h1>Цей домен може бути вашим</h1><form action="/perevirka"><input name="d" placeholder="Введіть бажане ім’я"><button>Перевірити</button></form>
        <p>Реєструємо імена з 2009 року. До кожного додаємо керування DNS, пересилання пошти та безкоштовне паркування, поки ви готуєте сайт. Ціна продовження така сама, як і першого року.</p>
        <h2>Домени на продаж</h2><ul><li><a href="/auktsion/kavarnia">kavarnia.test</a>, 12 000 грн</li><li><a href="/auktsion/rovery">rovery.test</a>, 8 500 грн</li></ul><h2>Хостинг від 79 грн на місяць</h2><p>Щоденні резервні копії та перенесення від іншого провайдера входять у тариф.</p><footer>ТОВ «Сова Мережі», <a href="/kontakty">контакти</a></footer></body></html>

- name: ktima-petrolofos
  language: el
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="el"><head><meta charset="utf-8"><title>Κτήμα Πετρόλοφος</title></head>
        <body><div class="age-notice" role="dialog"><p>Είστε άνω των 18 ετών;</p><button onclick="this.parentNode.remove()">Ναι</button><a href="https://metro-sto-poto.test/">Όχι</a></div>
        <nav><a href="/krasia">Κρασιά</a> <a href="/ampelonas">Αμπελώνας</a> <a href="/episkepsi">Επίσκεψη</a> <a href="/epikoinonia">Επικοινωνία</a></nav>
        <main><h1>Κτήμα Πετρόλοφος</h1><p>Καλλιεργούμε ενενήντα στρέμματα με ντόπιες ποικιλίες σε υψόμετρο εξακοσίων μέτρων. Ο τρύγος γίνεται με το χέρι, νωρίς το πρωί, και τα σταφύλια φτάνουν στο πιεστήριο μέσα σε μία ώρα.</p><h2>Η νέα σοδειά</h2><p>Το <a href="/krasia/lefko">λευκό</a> μας έχει αρώματα κίτρου και θυμαριού. Το <a href="/krasia/erythro">ερυθρό</a> ωρίμασε δώδεκα μήνες σε δρύινα βαρέλια.</p><p>Ξεναγήσεις και γευσιγνωσίες κάθε Σάββατο στις έντεκα, με κράτηση.</p></main></body></html>

- name: kolnoa-hagag
  language: he
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="he" dir="rtl"><head><meta charset="utf-8"><title>בקרוב | קולנוע הגג</title></head>
        <body><nav><a href="/luach">לוח הקרנות</a> <a href="/kartisim">כרטיסים</a> <a href="/odot">אודות</a></nav><h1>Coming soon – בקרוב על הגג</h1>
        <ul><li><a href="/seret/melach">מלח על החלון</a>, דרמה, יום חמישי בשמונה וחצי</li><li><a href="/seret/kav">הקו האחרון לנמל</a>, תיעודי, מוצאי שבת בתשע</li><li><a href="/seret/tzav">הצב שאיחר</a>, לכל המשפחה, יום שני בשבע</li></ul>
        <p>קולנוע שכונתי תחת כיפת השמיים, עם שישים כיסאות נוח ומזנון קטן. כרטיס עולה שלושים שקלים. בערב גשום ההקרנה עוברת לאולם שבקומת הקרקע.</p><address>רחוב הבורסקאים 8, קומה רביעית</address></body></html>

- name: is-the-ford-open
  language: en
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="en"><head><meta charset="utf-8"><meta http-equiv="refresh" content="300;url=/"><title>Is Withy Ford open?</title><meta name="description" content="River level and road status at Withy Ford."></head>
        <body><h1>Temporarily closed</h1><p>The river at Withy Ford stands at 0.62 m and is falling. The road is usually passable below 0.30 m, which we expect by tomorrow afternoon. Until then, use the bridge on Mill Lane.</p>
        <table><tr><th>Time</th><th>Depth</th></tr><tr><td>06:00</td><td>0.74 m</td></tr><tr><td>09:00</td><td>0.68 m</td></tr><tr><td>12:00</td><td>0.62 m</td></tr></table>
        <p>This page reloads automatically. It is kept by volunteers in the village.</p><a href="/history">Past closures</a> <a href="/gauge">About the gauge</a></body></html>

- name: vuon-rau-song-xanh
  language: vi
  kind: site
  routes:
    /:
      body: |
        <html><head><meta charset="utf-8"><meta http-equiv="Refresh" content="2; URL=/web/trang-chu.html"><title>Đang chuyển hướng</title></head><body></body></html>
    /web/trang-chu.html:
      body: |
        <!doctype html><html lang="vi"><head><meta charset="utf-8"><title>Vườn rau Sông Xanh</title></head>
        <body><nav><a href="san-pham.html">Sản phẩm</a> <a href="tham-quan.html">Tham quan</a> <a href="lien-he.html">Liên hệ</a></nav><h1>Rau hái buổi sáng, giao buổi chiều</h1><p>Hợp tác xã của chúng tôi gồm mười hai hộ trồng rau trên bãi bồi ven sông. Mỗi giỏ có năm loại rau theo mùa và một bó rau thơm, giá 120.000 đồng, giao vào thứ Ba và thứ Sáu.</p><p>Cuối tuần, mời các gia đình đến thăm vườn và tự tay thu hoạch.</p></body></html>

- name: gramin-bachat
  language: hi
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="hi"><head><meta charset="utf-8"><title>नीमगाँव सहकारी बैंक – लॉगिन, जमा और ऋण</title></head>
        <body><aside><h2>नेट बैंकिंग लॉगिन</h2><form method="post" action="OTHER/auth"><input name="id" placeholder="ग्राहक संख्या"><input type="password" name="pin" placeholder="पासवर्ड"><img src="/captcha.png" alt="कैप्चा"><input name="captcha"><button>प्रवेश करें</button></form></aside>
        <nav><a href="/bachat">बचत खाता</a> <a href="/rin">ऋण</a> <a href="/byaj">ब्याज दरें</a> <a href="/shakha">शाखाएँ</a></nav>
        <main><h1>नीमगाँव सहकारी बैंक</h1><p>हम 1968 से किसानों और छोटे व्यापारियों की सेवा कर रहे हैं। ज़िले में हमारी चौदह शाखाएँ हैं, जो सोमवार से शनिवार सुबह दस से शाम चार बजे तक खुलती हैं।</p><h2>नई योजनाएँ</h2><p>एक वर्ष की सावधि जमा पर अब सात प्रतिशत ब्याज मिलेगा। रबी की फ़सल के लिए ऋण के आवेदन सभी शाखाओं में लिए जा रहे हैं। सौर पंप ख़रीदने पर कोई प्रक्रिया शुल्क नहीं लगेगा।</p></main></body></html>

- name: baan-rimnam
  language: th
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="th"><head><meta charset="utf-8"><title>บ้านริมน้ำโฮมสเตย์</title></head>
        <body><h1>บ้านริมน้ำโฮมสเตย์</h1><p>เรือนไม้สักริมคลองมีห้องพักสี่ห้อง ทุกห้องมีระเบียงและห้องน้ำส่วนตัว ตอนเช้าตักบาตรที่ท่าน้ำหน้าบ้าน ตอนค่ำนั่งเรือชมหิ่งห้อยได้ตลอดฤดูฝน</p><p>ราคาคืนละ 900 บาทสำหรับสองท่าน รวมอาหารเช้าและจักรยานให้ยืม มีที่จอดรถภายในสวนมะพร้าว</p><h2>การเดินทาง</h2><p>จากตลาดเก่าข้ามสะพานแล้วเลี้ยวซ้ายประมาณสองกิโลเมตร</p>
        <iframe src="OTHER/map/embed?place=baan-rimnam" width="100%" height="360" title="แผนที่"></iframe><p>จองห้องพักโทร <a href="tel:+6625550159">02-555-0159</a></p></body></html>

- name: fotomuhely-kod
  language: hu
  kind: site
  routes:
    /:
      body: |
        <!doctype html><html lang="hu"><head><meta charset="utf-8"><title>Köd Fotóműhely</title><meta name="description" content="Analóg táj- és épületfotók, kézi nagyítások."><script defer src="/lightbox.js"></script></head>
        <body><h1>Köd Fotóműhely</h1><nav><a href="/sorozatok/">Sorozatok</a> <a href="/nagyitasok/">Nagyítások</a> <a href="/rolunk/">Rólunk</a> <a href="/kapcsolat/">Kapcsolat</a></nav>
        <main><figure><a href="/sorozatok/arter/"><img src="/k/arter.jpg" alt="Fűzfák az elöntött ártéren"></a><figcaption>Ártér, 2024</figcaption></figure><figure><a href="/sorozatok/megallok/"><img src="/k/megallo.jpg" alt="Üres buszmegálló hajnalban"></a><figcaption>Megállók, 2023</figcaption></figure><figure><a href="/sorozatok/silok/"><img src="/k/silo.jpg" alt="Betonsiló a hóban"></a><figcaption>Silók, 2021</figcaption></figure></main></body></html>

- name: tinyrotate
  language: en
  kind: site
  routes:
    /:
      body: |
        <title>tinyrotate</title>
        <pre>
        tinyrotate - rotate log files by size

        Reads standard input, writes it to a file, and starts a new
        file when the old one is full. One C file, no configuration.

            myserver | tinyrotate -s 10M -n 5 /var/log/myserver

        If you get "Permission denied", check who owns the directory.

        <a href="tinyrotate-1.4.tar.gz">tinyrotate-1.4.tar.gz</a>   2024-11-02   9K
        <a href="tinyrotate-1.3.tar.gz">tinyrotate-1.3.tar.gz</a>   2022-06-18   8K

        <a href="manual.html">manual</a>  <a href="changes.html">changes</a>  <a href="licence.html">licence</a>
        </pre>

- name: bengkel-roda-dua
  language: id
  kind: site
  routes:
    /: {status: 302, headers: {Location: "/beranda?sesi=baru&redirect=%2F", Set-Cookie: "wilayah=id; Path=/"}}
    /beranda:
      body: |
        <!doctype html><html lang="id"><head><meta charset="utf-8"><title>Bengkel Roda Dua – Maintenance dan Servis Motor</title></head>
        <body><noscript>JavaScript tidak aktif. Aktifkan JavaScript untuk memakai jadwal pemesanan.</noscript><!--[if lt IE 10]><p>Browser Anda tidak didukung. Silakan perbarui.</p><![endif]-->
        <nav><a href="/layanan">Layanan</a> <a href="/suku-cadang">Suku cadang</a> <a href="/pesan">Pesan jadwal</a></nav><h1>Motor sedang dalam perbaikan? Pakai motor kami dulu</h1>
        <p>Kami melayani servis berkala, ganti oli, perbaikan rem, dan turun mesin untuk semua merek. Jika pekerjaan lebih dari sehari, tersedia motor pinjaman tanpa biaya. Servis ringan mulai Rp65.000 dan bergaransi dua minggu.</p><footer>Jalan Kenari 27, Sukamaju. Buka Senin sampai Sabtu pukul 08.00–17.00.</footer><script src="/js/jadwal.js"></script></body></html>
