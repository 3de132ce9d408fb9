"""Figures as each language says and writes them."""

import pytest
from unicode_rbnf import RbnfEngine

from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading

# The language, what is said, the figure that it gives, and one that it does not.
CASES = """
en | Take fifty micrograms. | 50 mcg | 50 mg
en | Take a hundred and fifty micrograms. | 150 µg | 50 mcg
en | Start on 40mg a week. | 40 milligrams | 40 g
en | That is two point five millilitres. | 2.5 ml | 5 ml
en | Take 50 micro-grams. | 50 mcg | 50 g
en | Inject ten units. | 10 IU | 10 ml
en | It is four dollars. Fifty people ordered it. | $4 | $4.50
en | It is $4. 50 cents is the fee. | $4 | $4.50
en | It is four dollars fifty people ordered it. | $4 | $4.50
en | It is four dollars. And fifty cents. | $4.50 | $4
en | Go to room 4. 50 people are there. | 4 | 450
en | Take 50. Milligrams are what we use. | 50 | 50 mg
en | We have 2. Million thanks. | 2 | 2000000
en | We open in June. 5 people came. | 5 | 5 June
en | It is on Jan. 5. | 5 January | 6 January
en | Come at ten. Past three is too late. | 10:00 | 3:10
nl | Neem vijftig microgram. | 50 mcg | 50 mg
de | Am neunten Mai 2027. | 2027-05-09 | 2027-05-19
de | Am 9. Mai 2027. | 2027-05-09 | 2028-05-09
de | Am einunddreißigsten März zweitausendsiebenundzwanzig. | 2027-03-31 | 2026-03-31
de | Um halb drei. | 14:30 | 15:30
de | Um 14 Uhr 30. | 14:30 | 14:00
de | Um Viertel vor fünf. | 16:45 | 17:00
de | Das kostet vier Euro fünfzig. | 4,50 € | 4 €
de | Nehmen Sie zwölf Milligramm. | 12 mg | 12 mcg
de | Zwei Personen, ein Tisch. | 2 | 1
es | El nueve de mayo de dos mil veintisiete. | 2027-05-09 | 2026-05-09
es | El primero de junio. | 2027-06-01 | 2027-06-02
es | A las tres y media de la tarde. | 15:30 | 15:00
es | A las cuatro menos diez. | 15:50 | 16:00
es | A la una. | 13:00 | 14:00
es | Son treinta y cinco euros con cincuenta. | 35,50 € | 35 €
es | Tome cincuenta microgramos. | 50 mcg | 50 mg
es | Un segundo, son tres. | 3 | 2
fr | Le premier août 2027. | 2027-08-01 | 2027-08-02
fr | Le 1er mai. | 2027-05-01 | 2027-03-01
fr | À 14h30. | 14:30 | 14:00
fr | À quatre heures moins le quart. | 15:45 | 16:00
fr | À midi et demi. | 12:30 | 12:00
fr | Cela fait quatre-vingt-dix euros cinquante. | 90,50 € | 90 €
fr | Cela fait 1 500 euros. | 1500 € | 500 €
fr | Prenez vingt et un milligrammes. | 21 mg | 20 mg
pt | Nove de maio de 2027. | 2027-05-09 | 2027-03-09
pt | Às três e meia. | 15:30 | 15:00
pt | Às 14h30. | 14:30 | 14:00
pt | São quatro reais e cinquenta centavos. | R$ 4,50 | $4.50
pt | Tome cento e vinte e cinco miligramas. | 125 mg | 25 mg
it | Il nove maggio duemilaventisette. | 2027-05-09 | 2026-05-09
it | Alle tre e un quarto. | 15:15 | 15:00
it | Sono quattro euro e cinquanta. | 4,50 € | 4 €
it | Prenda cinquanta milligrammi. | 50 mg | 50 g
hi | नौ मई 2027 को। | 2027-05-09 | 2027-05-08
hi | शाम साढ़े पाँच बजे। | 17:30 | 17:00
hi | दो सौ पचास रुपये। | ₹250 | ₹50
hi | ५० मिलीग्राम लें। | 50 mg | 50 mcg
ja | 2027年5月9日です。 | 2027-05-09 | 2027-09-05
ja | 五月九日です。 | 2027-05-09 | 2027-05-19
ja | 午後3時半です。 | 15:30 | 15:00
ja | 14時30分です。 | 14:30 | 14:00
ja | 料金は3万5000円です。 | ¥35000 | ¥5000
ja | 五十マイクログラムです。 | 50 mcg | 50 g
ja | 一緒に三人です。 | 3 | 1
zh | 二零二七年五月九号。 | 2027-05-09 | 2026-05-09
zh | 下午两点半。 | 14:30 | 2:30 am
zh | 一共三百五十元。 | ¥350 | ¥50
zh | 请服用五十毫克。 | 50 mg | 50 g
zh | 电话是一三八零零。 | 13800 | 1380
"""


def holds(text, number, language):
    found = find_number(read_wanted(number, language), Reading(text, language))
    return [one.is_certain for one in found[:1]]


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_figure_is_read_and_its_neighbour_is_not(case):
    language, text, right, wrong = case.split(" | ")
    assert (holds(text, right, language), holds(text, wrong, language)) == ([True], [])


@pytest.mark.parametrize("language", ["de", "es", "fr", "it", "pt", "hi", "ja", "zh"])
def test_every_number_that_cldr_spells_is_read_back(language):
    engine = RbnfEngine.for_language(language)
    for value in (*range(2, 132), 250, 305, 999, 1500, 2027):
        text = engine.format_number(value).text.replace("\N{SOFT HYPHEN}", "")
        assert [number.value for number in Reading(text, language).numbers] == [value], text
