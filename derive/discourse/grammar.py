r"""The clauses that describe symbols, in English and Chinese.

    $x$ is a Toeplitz matrix with mean $\mu$

    Says(Phrase(Names(x)), Predicate(is, Nominal(a, word, noun), with, Feature(attribute, Value(\mu))))

The categories come from the phrase tables and from `tokens`. A `word` or a `loose` token is one that is not understood,
and costs one. Options that begin with `&han` or hold `de` (的) are for Chinese, which puts modifiers first.
"""

from derive.discourse.chart import Grammar

_RULES = """
clause     = Says | Possessed | Alias | Depends | Regard | Conditional | Late | Named
mention    = Given | Phrase | relation
brief      = mention | Bared   # after "for" and "with"
Bared      = (Phrase | Several) &adjective Complement
gapped     = Gapped | Renamed | clause   # after "let" and "where", the verb may be left out

Says       = (Given ","?)? (Phrase aside? (Predicate | de Features) | Several aside? (Plural | de Features))
           | the? law_of Other Given? Predicate | it Reported | its Features
Gapped     = Phrase (&a | &the | &its | &adjective | &shape) Complement | Several &adjective Complement
           | Several &plural &noun Complement | &symbol Phrase !every for (Equal | Complement)
Possessed  = the? neutral* (attribute | part) of Other Predicate | Other de part Predicate | its part Predicate
Late       = for? Nominal "," its Features &display Names   # the subject comes last, with its entries
Renamed    = Other by Other
Named      = Nominal alias Names
Alias      = Other alias Other
Depends    = Other neutral* depends Other | Other (and | along) Other varies
Regard     = regard Other
Conditional = Given ","? member | member ","? Given
Given      = in? given (the? noun)? symbol (joint symbol)* given_end?
aside      = ","? (for? range | "(" for? range ")") ","?

# Who is spoken of
Phrase     = (Nominal ":"? | Bare)? Names Trailer? | Plurals ":"? Listed Trailer?
Several    = (Plurals ":"? | the)? Listed Trailer?
Other      = (Brief | Bare)? (Names | Listed)
Names      = (the | each)? (!applied symbol | relation)
Listed     = symbol (and symbol)+ | symbol ("," symbol)+ (","? and symbol)?
           | member (joint member)+ | bound (joint bound)+ | equation (joint !range equation)+
joint      = "," | and | "," and

# Noun phrases
Nominal    = determiner? modifiers? head | determiner modifiers? word | modifiers? Other de word+
Plurals    = determiner? modifiers? noun* (&plural | &han) head | determiner modifiers? &plural word
Brief      = determiner? quality* head | determiner quality* word | quality* &tie word | the
Bare       = (a | every)? (adjective | neutral | Size)+
determiner = a | the | its | every
modifiers  = modifier (joint? modifier)*
modifier   = quality | Unnegated | &han (Feature (joint Feature)* | finite | adjective) de
           | (Size | Bound | Counted+) de | and symbol free_of de
           | from quality* distributed? applied de | from? Other de a? | in? Interval on de
quality    = !relational adjective (bracketed | Parameters)? | adjective !of
           | neutral | Ordinal | Size | applied distributed? | word
head       = noun+ | attribute (and attribute)? | distributed | count &vector noun
Size       = shape dimensional? | count dimensional | count by count | count order
Unnegated  = (not | need_not) neutral* adjective
Parameters = "(" symbol ("," symbol)* ")"
Ordinal    = ordinal_sign? count ordinal
Interval   = noun? symbol

# What is said of them
Predicate  = (is | be | are) neutral* (complement | Value more*) rest? | verb more* rest? | (is | be | are) rest
Reported   = (is | be | are) neutral* complement | verb more*
Plural     = both? ((be | are) neutral* !one (complement | Value more*) | verb more*) rest? | (be | are) !one rest
Complement = complement rest?
Equal      = Value
Trailer    = (trailer | "," (&with | &counting) trailer | relative | "," &a Nominal) more* rest?
Features   = features more* rest?
complement = piece more*
verb       = have features | neutral* property | Denied | Space | Solves | Between
           | &han (neutral | word)* adjective+ | &han Apart | &han features | &han Given (adjective+ | be piece)
           | in Interval on be piece
more       = joint (is | be | are)? neutral* !the !count piece | joint verb | ","? trailer | relative
           | joint its features
relative   = ","? (which_is Relative | which verb)
Relative   = piece
piece      = quality+ (distributed (applied | call)?)? | Nominal | Apart | Denied | trailer
           | distributed? as Nominal
trailer    = (with | of) features | Space | Solves | Bound | Between | Of | Apart | property | respectively
           | counting | Given | (from | following) (applied | Nominal (applied | call)?) | distributed? as applied
Denied     = (is | be | are)? (not | need_not) (be | have)? a? neutral* (adjective | attribute | noun)+
             ((or | and | not) adjective)*
Of         = (of | between) !attribute !possessed Other
Apart      = &relational adjective (of | with | from | to) (each? Other | each_other)
           | &han and Other neutral* &relational adjective
Space      = (in | on) the? noun? symbol | values (symbol | number) ((joint | or) (symbol | number))*
Bound      = beyond count
Between    = (between | from) &constant count (and | to) count
Solves     = (solves | of) the? noun? equation
rest       = (loose | listing)+ !loose !listing

features   = feature (joint? with? feature)* respectively?
feature    = (one | the)? neutral* (Feature | finite | possessed | Counted | Parts) | Having
Feature    = attribute copula? Value
           | (&plural attribute | attribute respectively) copula? Value (joint !display Value)+
           | &han attribute copula? Value and Value
           | attribute (joint attribute)+ respectively? copula? Value (joint !display Value)*
Having     = Kind (applied | symbol)?
Kind       = determiner? modifiers? (distributed | &density noun)
Counted    = count part | Value attribute
Parts      = quality+ part | part are quality+
copula     = (is | are | be | of | equal) neutral* equal?
Value      = symbol | number | shape | relation

# What to look for in a clause that none of these covers
Passing    = (&a | &the) Headed Names | Known (Names | Listed) | (&a | &the) Headed Listed
Headed     = determiner quality? quality? quality? (noun+ | attribute | &tie word)
Known      = (adjective | Size | &tie word)* (noun+ | attribute)
Acted      = acts few? (symbols | it | stuff) | symbols few? acts | stuff neutral? passive few? acts
About      = (the (noun | neutral | adjective)*)? symbols does | the few? facet of (the noun)? symbols does
           | for (&quality_word plain)+ noun? symbols
General    = universal few? (is | are | be | have) few? (&quality_word | &number | &attribute) plain
Changed    = stuff are neutral? contrary | contrary noun? symbols
Undone     = they are not !plain
Qualified  = (symbols | it | its) few? (is | are | be | have) few? (&quality_word | &attribute) plain
Hypothetical = under tested_symbol
Recalled   = (demonstrative | such) plain? assumption
Dropped    = drop (few? abstract | (the | &han plain) few? assumption | adjective assumption)
Waived     = unassumes that? relation
Negated    = (not | need_not) plain? adjective
Unnamed    = (!it !math plain)+ (is | are | be | have | link)
symbols    = symbol (listing symbol)*
few        = plain plain? plain?
stuff      = (&plural | &han) noun
facet      = part | attribute | adjective | aspect
does       = !preposition !of !de !adjective !noun plain plain? plain?
"""
COSTLY = ("word", "loose", "listing")
GRAMMAR = Grammar(_RULES, COSTLY)
