"""The signs of a bot check, on a site's page or in an engine's reply. Data only.

Patterns are regular expressions, to be matched without regard to case.
"""

# CSS selectors for what only a challenge page holds.
CHALLENGE_ELEMENTS = (
    'script[src*="/challenge-platform/"][src*="/orchestrate/"]',
    "#challenge-error-text",
    "#challenge-form",
    "#challenge-running",
    "#cf-challenge-running",
    ".cf-browser-verification",
    "#px-captcha",
    '[src*="captcha-delivery.com"]',
    'iframe[src*="_Incapsula_Resource"]',
    "#sec-if-cpt-container",
    "#anubis_challenge",
    'form[action*="validateCaptcha"]',
    'script[src*="awswaf.com"][src*="challenge"] ~ #challenge-container',
    "#ddg-captcha",
)
# CSS selectors for a captcha, which may also guard a form on an ordinary page.
CAPTCHA_ELEMENTS = (
    ".g-recaptcha",
    ".h-captcha",
    ".cf-turnstile",
    "#captcha",
    "#captcha-form",
    "#captcha-container",
    "#challenge-container",
    'iframe[src*="captcha"]',
)
# Patterns for a path, an id or a class in an engine's reply that lists no results.
ENGINE_MARKS = (
    "captcha",
    "anomaly",
    "challenge-(?:form|platform|running)",
    "turnstile",
    "anubis",
    r"/sorry\b",
    "/enablejs",
    "/sp/(?:feedback2|cdn/error-pages/blocked)",
    r"^https://consent\.",
)
# Patterns for a bot check's title, less its closing punctuation and the site's name.
TITLES = (
    "just a moment",
    "attention required",
    "access denied",
    "access to this page has been denied",
    "pardon our interruption",
    "are you a (?:robot|human)",
    "(?:robot|bot|security) check",
    "(?:human|bot) verification",
    "verify(?:ing)? (?:that )?you are (?:a )?human",
    "ddos-guard",
    "checking your browser",
    "making sure you.re not a bot",
    "vercel security checkpoint",
    "client challenge",
    "request rejected",
    "one moment, please",
    "(?:403 )?forbidden",
    "captcha",
    "しばらくお待ちください",
    "请稍候",
    "安全验证",
    "un momento",
    "un instant",
    "nur einen moment",
    "один момент",
)
# Patterns for what a bot check says to its visitor.
DEMANDS = (
    "(?:verify|verifying|confirm|prove) (?:that )?you(?: are|.re) (?:a human|human|not a)",
    "checking (?:your browser before|if the site connection)",
    "unusual traffic from your",
    "you have been blocked",
    "think you were a bot",
    "incapsula incident id",
    r"reference #\d{1,9}\.\w",
    "enable javascript and cookies to continue",
    "you don.t have permission to access",
    "complete the security check",
    "requested url was rejected",
    "ロボットではないことを",
)
# Plain words that are too common to condemn a site's page, but enough in an engine's reply that
# lists no results.
ENGINE_PHRASES = (
    "unusual traffic",
    "automated queries",
    "automated requests",
    "not a robot",
    "not a bot",
    "are you a robot",
    "you are human",
    "you are a human",
    "made by a human",
    "bots use",
    "being suspicious",
    "suspicious activity",
    "checking your browser",
    "verifying your request",
    "solve the challenge",
    "solve the captcha",
    "complete the captcha",
    "too many requests",
    "has been suspended",
)
