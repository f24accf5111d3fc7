# What names a page that is not the site. The structure of a page says how much a signature counts: see
# pipelines/site/landing.py. Each entry is a regular expression over lower-case text, and the first kind that matches wins.
#
#   headers  a response header and its values
#   hosts    the whole name of another host that the homepage redirects to
#   paths    a whole segment of a path that it redirects to, less any file ending
#   markup   source that only a vendor's own page has
#   titles   a whole title or heading, or a part of one between separators
#   phrases  words anywhere in the text
#
# Some vendors' marks are facts taken from the is-antibot project (MIT).

challenge:
  headers:
    cf-mitigated: [challenge]
    x-vercel-mitigated: [challenge, deny]
    x-amzn-waf-action: [challenge, captcha, block]
    sg-captcha: [challenge]
  hosts: ['.+\.queue-it\.net', 'validate\.perfdrive\.com', '.+\.captcha-delivery\.com']
  paths: ['(sg|show|x)?captcha', '\.within\.website', '(js|bot)[-_]?(challenge|check)', 'waiting-?room', 'blocked']
  markup:
    - _cf_chl_opt|cf-browser-verification|cf-captcha-container|<title>attention required! \| cloudflare
    - /\.within\.website/x/cmd/anubis/|id="anubis_challenge"
    - /_fs-ch-|/\.well-known/sgcaptcha|gokuprops|/errors/validatecaptcha|/hcdn-cgi/jschallenge|x5secdata
    - <title>(vercel security checkpoint|ddos-guard|sucuri website firewall|radware (bot manager )?captcha|queue-it<)
    - <title>(pardon our interruption|robot challenge screen|sina visitor system|access to this page has been denied)
    - <title>access denied \| [^<]{1,100} used cloudflare
  titles:
    - just a moment|one moment,? please|attention required|client challenge|oh noes|security check|request rejected
    - (human|bot|browser) verification|are you a (robot|human)|robot check|checking your browser.*|.*waiting room page
    - (request |access |you have been )?blocked
    - (nur )?einen moment( bitte)?|un instant|un momento|um momento|even geduld|один момент|请稍候|しばらくお待ちください
  phrases:
    - requested url was rejected|incapsula incident id|request (was |has been )?(refused|blocked)|mod_security
    - (?<!think )(you have|your (ip|access)( address)? (has|was)) (been )?(temporarily )?(blocked|banned)
    - enable javascript and cookies to continue|please enable js and disable any ad ?blocker
    - (verify|verifying|confirm|prove|mak(e|ing) sure)( that)? you('re| are) (a )?(human|not a (ro)?bot)
    - checking (your browser before|if the site connection is secure)|unusual traffic from your
    - complete the security check|you are now in (line|the queue)|blocked by network security
    - dass (sie ein mensch sind|sie kein (ro)?bot|du ein mensch bist)|(zugriff|anfrage) wurde (blockiert|gesperrt)|ihr browser wird (über|ge)prüft
    - que vous (êtes (bien )?(un )?(être )?humain|n'êtes pas un robot)|vérification de votre navigateur|(accès|requête) a été bloqué
    - que (usted )?(eres|es) (un )?(ser )?humano|no (eres|es) un robot|(acceso|solicitud) ha sido bloquead|gran número de solicitudes
    - você (é (um )?humano|não é um robô)|(acesso|solicitação) foi bloquead|non (sei|essere) un robot|(accesso|richiesta) è stat[oa] bloccat
    - geen robot bent|nie jesteś robotem|nejste robot|robot olmadığınızı|inte är en robot|bukan robot
    - вы не робот|проверка (вашего )?браузера|(доступ|запрос) (был )?заблокирован|ви не робот
    - 安全验证|人机验证|安全驗證|访问被拦截|请求已被拦截|ロボットではない|アクセスがブロック|로봇이 아닙|접근이 차단|لست (روبوت|برنامج)

refused:
  titles:
    - (error\W*)?(40[13]\W*)?(access (is )?denied|forbidden|unauthori[sz]ed|too many requests|rate limit exceeded)
    - zugriff verweigert|accès (refusé|interdit)|acceso denegado|acesso negado|accesso negato|toegang geweigerd
    - odmowa dostępu|brak dostępu|přístup odepřen|erişim (engellendi|reddedildi)|åtkomst nekad|akses ditolak
    - доступ (запрещ[её]н|ограничен|заборонено)|拒绝访问|访问被拒绝|禁止访问|アクセスが拒否されました|접근이 거부되었습니다|تم رفض الوصول

parked:
  hosts:
    - (.+\.)?(sedo|sedoparking|hugedomains|afternic|dan|bodis|parkingcrew|undeveloped|buydomains|domainmarket)\.(com|net)
    - (.+\.)?(brandbucket|squadhelp|atom|efty|above|uniregistry)\.com|forsale\.(godaddy|dynadot)\.com
  markup:
    - sedoparking\.com|parkingcrew\.net|parklogic\.com|bodiscdn\.com|/adsense/domains/caf\.js|/parking-lander/
    - window\.park\s*=|data-adblockkey=|location\.href\s*=\s*"/lander"
  phrases:
    - (this|the) (premium )?domain( name)?( \S+\.\w+)? (is|may be|might be) (now |currently )?(for sale|available for (sale|purchase)|parked)
    - \w\.[a-z]{2,20} (is|may be) (for sale|available for (sale|purchase)|parked)|(buy|purchase|get|on) this domain\b|domain (name )?for sale
    - (this|the) domain( name| registration)? has expired|parked (domain|free)|domain parking page|related searches.{0,400}sponsored|sponsored listings
    - diese domain (steht zum verkauf|kaufen|ist zu verkaufen|kann .{0,20}erworben|ist geparkt)|\w\.[a-z]{2,20} steht zum verkauf
    - (ce|le) (nom de )?domaine (\S+ )?est (à vendre|en vente)|(este|el) dominio (\S+ )?(está|esta) (en venta|a la venta)
    - (este|o) domínio (\S+ )?está à venda|(questo|il) dominio (\S+ )?è in vendita|(dit domein|deze domeinnaam) (is|staat) te koop
    - domena (\S+ )?(jest )?na sprzedaż|doména (\S+ )?(je )?na prodej|alan adı satılık|domän(en)? är till salu
    - домен (\S+ )?(продается|продаётся|выставлен на продажу)|域名.{0,6}(出售|转让)|ドメイン.{0,8}(販売中|売り出し)|도메인.{0,8}판매
    - tên miền .{0,40}(rao bán|hết hạn)|domain ini (sedang )?dijual|domain (név )?eladó|domeniu(l)? .{0,12}de vânzare|verkkotunnus on myynnissä
    - domæne(t)? er til salg|domenet er til salgs|домен (\S+ )?продається|(النطاق|الدومين) .{0,12}للبيع|הדומיין .{0,12}למכירה|domain πωλείται

placeholder:
  paths: [suspendedpage, defaultwebpage, 'coming-?soon', 'under-?construction']
  markup:
    - <title>\s*(apache2 \w+ default page|test page for the |caddy works|iis windows server|iis\d|http server test page)
    - <title>\s*(web server's default page|domain default page|apache http server test page|welcome to (openresty|xampp))
    - <title>\s*(apache tomcat/\d|default web site page|the install worked successfully)|<h1>\s*placeholder page\s*</h1>
    - /cgi-sys/(suspendedpage|defaultwebpage)\.cgi
  titles:
    - welcome to nginx.*|it works|index of|default (web )?(page|site)|placeholder( page)?|hello,? world
    - coming soon|launching soon|under construction|(down for |under |scheduled )?maintenance( mode)?|account suspended
    - demnächst|im aufbau|in kürze|wartungsmodus|wartungsarbeiten|bientôt disponible|en construction|en maintenance
    - próximamente|en construcción|em breve|em construção|in costruzione|prossimamente|in aanbouw|binnenkort online
    - w budowie|ve výstavbě|yapım aşamasında|çok yakında|kommer snart|segera hadir|скоро открытие|в разработке
    - 敬请期待|即将上线|建设中|(ただいま|只今)?(準備中|工事中)(です)?|近日公開|준비 ?중(입니다)?|قريبا|قيد الإنشاء
    - tulossa pian|hamarosan|în curând|în construcție|σύντομα κοντά σας|υπό κατασκευή|בקרוב|به زودی|sắp ra mắt|(พบกัน)?เร็ว ?ๆ ?นี้
  phrases:
    - (site|page) (is )?(currently )?(coming soon|under construction|launching soon|(down for|under|undergoing)( scheduled)? maintenance)
    - (account|website|site) (has been|is) (temporarily )?(suspended|disabled|deactivated)|future home of something
    - web server is (successfully installed|working)|default (welcome|web) page|no (website|site) (is )?configured
    - domain( name)? (has been|was|is) (just |recently |successfully )?registered (with|at|by|for)
    - hier entsteht .{0,30}(internetpräsenz|website|webseite|homepage|internetauftritt)|seite (befindet sich|ist) .{0,12}im aufbau
    - site (web )?(est )?(actuellement )?en (cours de )?(construction|maintenance)|(sitio|página|web) (web )?(está )?en (construcción|mantenimiento)
    - site (está )?em (construção|manutenção)|sito (web )?(è )?in (costruzione|manutenzione)|strona (jest )?w budowie
    - сайт (находится )?(в разработке|на реконструкции)|网站.{0,4}(建设|维护)中|サイトは.{0,6}(準備|工事|メンテナンス)中
    - (cuenta|sitio|conta|site|compte) (ha sido |foi |a été |está |est )?suspen(did|s|du)|(konto|account|webseite) (wurde|ist) gesperrt
    - (аккаунт|сайт|хостинг) (заблокирован|приостановлен)|situs .{0,12}ditangguhkan|hesap askıya alın
    # A host's instructions to the owner, which name the same folders in every language.
    - public_html|htdocs|httpdocs|wwwroot|/var/www|/srv/www|/usr/share/nginx

server_error:
  markup: ['id="cf-error-details"']
  titles:
    - (error\W*)?5\d\d(\W*error)?|(5\d\d\W*)?(bad gateway|gateway time-?out|service (temporarily )?unavailable|internal server error)
    - error( ?page)?|proxy error|application error|database error|the requested url could not be retrieved|no healthy upstream
  phrases:
    - error establishing a database connection|upstream connect error|the request could not be satisfied|guru me[dn]itation

no_homepage:
  titles: ['(error\W*)?404(\W*error)?|(404\W*)?((page|file|site) )?not found|default backend']

login:
  hosts:
    - (login|signin|sso|auth|accounts?|idp?|identity|oauth|passport|cas|adfs)\..+\..+
    - .+\.(okta|auth0|onelogin|cloudflareaccess|b2clogin|amazoncognito)\.com
  paths:
    - (\w+[-_])?(log|sign)[-_]?(in|on)|auth|authorize|sso|saml2?|oauth2?|password
    - anmeld(en|ung)|connexion|iniciar-sesion|entrar|accedi|inloggen|logowanie|giris
  titles:
    - (please )?(log|sign)[ -]?(in|on)( (to|with|required|page)\b.*)?|authentication required|single sign-on
    - anmeld(en|ung)|connexion|se connecter|iniciar sesión|inicio de sesión|entrar|accedi|inloggen|logowanie|zaloguj się
    - přihlášení|giriş( yap)?|logga in|вход|авторизация|登录|登入|ログイン|로그인|تسجيل الدخول

gate:
  hosts: ['(consent|guce|myprivacy|cookiewall)\..+\..+']
  paths:
    - (\w+[-_]?)?consent|cookie[-_]?(wall|gate)|privacy[-_]?gate|zustimmung|altersprüfung|altersabfrage
    - age[-_]?(gate|check|verif\w+|confirm\w*)|verify[-_]?age
    - (choose|select|change)[-_]?(your[-_])?(country|region)|(country|region)[-_]?(select\w*|chooser|picker)|geo[-_]?block\w*
    - (unsupported|outdated|update|upgrade|old)[-_]?browser|browser[-_]?(not[-_]?supported|unsupported|update|upgrade)
  titles:
    - before you continue.*|bevor sie .{0,40}(weitergehen|fortfahren)|avant (d'accéder|de continuer).*|antes de (ir a|continuar).*
    - prima di continuare.*|voordat je .*|(cookie )?consent|your privacy choices|we value your privacy
    - age (verification|gate|check)|altersprüfung|altersverifikation|vérification de l'âge|verificación de edad|年齢確認|年龄验证
    - unsupported browser|browser not supported|(select|choose) (your|a) (country|region|location).*
  phrases:
    - are you (over |at least )?(18|19|21)\b|of legal (drinking |smoking )?age|(enter|confirm|verify) your (date of birth|age)
    - (select|choose) (your|a) (country|region|location)
    - not (currently )?available (in|at) your (country|region|location|area)|(site|service) is only available in
    - browser (is not|isn't|is no longer) supported|(unsupported|outdated) browser|(accept|agree to) .{0,30}to continue
    - in ihrem land nicht verfügbar|pas disponible dans votre (pays|région)|no está disponible en (tu|su) (país|región)
    - wählen sie ihr land|choisissez votre pays|(elige|seleccion[ae]) (tu|su) país|недоступен в вашем регионе
