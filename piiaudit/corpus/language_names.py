"""What languages are called, by their ISO 639-1 code."""

import re

_LISTED = """
    af Afrikaans  am Amharic  ar Arabic  as Assamese  az Azerbaijani  be Belarusian  bg Bulgarian  bn Bengali
    bs Bosnian  ca Catalan  cs Czech  cy Welsh  da Danish  de German  el Greek  en English  eo Esperanto  es Spanish
    et Estonian  eu Basque  fa Persian  fi Finnish  fr French  ga Irish  gl Galician  gu Gujarati  ha Hausa  he Hebrew
    hi Hindi  hr Croatian  hu Hungarian  hy Armenian  id Indonesian  ig Igbo  is Icelandic  it Italian  ja Japanese
    ka Georgian  kk Kazakh  km Khmer  kn Kannada  ko Korean  ku Kurdish  ky Kyrgyz  la Latin  lb Luxembourgish
    lg Ganda  lo Lao  lt Lithuanian  lv Latvian  mg Malagasy  mi Māori  mk Macedonian  ml Malayalam  mn Mongolian
    mr Marathi  ms Malay  mt Maltese  my Burmese  nb Norwegian  ne Nepali  nl Dutch  nn Nynorsk  no Norwegian  or Odia
    pa Punjabi  pl Polish  ps Pashto  pt Portuguese  ro Romanian  ru Russian  si Sinhala  sk Slovak  sl Slovenian
    sn Shona  so Somali  sq Albanian  sr Serbian  ss Swazi  st Sotho  sv Swedish  sw Swahili  ta Tamil  te Telugu
    th Thai  tl Tagalog  tn Tswana  tr Turkish  ts Tsonga  ug Uyghur  uk Ukrainian  ur Urdu  uz Uzbek  vi Vietnamese
    xh Xhosa  yo Yoruba  zh Chinese  zu Zulu
"""
NAMES: dict[str, str] = dict(re.findall(r"(\w+) (\w+)", _LISTED))


def without_region(code: str) -> str:
    """`pt` for `pt-BR`."""
    return re.split("[-_]", code.strip().lower())[0]


def language_name(code: str) -> str:
    """A code that is not listed stands for itself."""
    return NAMES.get(without_region(code), f"'{code}'")
