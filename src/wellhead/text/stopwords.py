"""Words that say nothing of a text's subject: particles, pronouns and question words."""

_ENGLISH = """
a about above after again against all almost along already also although always am among an and
another any anyone anything are aren as at be because been before being below between both but by
can cannot could couldn did didn do does doesn doing don done down during each either else etc
even ever every few for from further had hadn has hasn have haven having he hence her here hers
herself him himself his how however i if in into is isn it its itself just ll many may me might
more most much must my myself neither no nor not now of off often on once only onto or other
others otherwise our ours ourselves out over own per perhaps please quite rather re s same shall
she should shouldn since so some someone something such t than that the their theirs them
themselves then there thereby therefore these they this those though through thus to too toward
towards under until up upon us ve very via was wasn we were weren what whatever when whenever where
whereas whether which while who whom whose why will with within without would wouldn yet you your
yours yourself
"""

_CHINESE = """
的 地 得 了 着 过 吧 啊 呀 嘛 么 之 其 所 是 在 有 和 与 及 或 而 并 但 也 都 就 还 又 很
把 被 对 从 向 于 以 为 由 将 会 要 能 该 这 那 此 个 些 我 你 您 他 她 它 等 则 即 且
我们 你们 他们 她们 它们 自己 这个 那个 这些 那些 这样 那样 这里 那里 这种 那种 一个 一些 一种 一下
以及 或者 并且 而且 但是 然而 因为 所以 因此 如果 虽然 由于 对于 关于 其中 以便 为了 还是 就是 可以
能够 应该 已经
"""

_CHINESE_QUESTIONS = """
是否 能否 可否 有没有 是不是 能不能 请问 吗 呢
谁 啥 哪 何 几 咋 什么 甚么 怎么 怎样 怎么样 怎么办 如何 为何 为什么 为啥 何时 何处 何地 何种 何人
多少 多久 哪个 哪些 哪里 哪儿 哪种 哪位 哪年 哪一 哪家 哪一个 哪一年 哪一种 哪一位
几个 几种 哪几个 哪几种 什么样 什么时候
"""

QUESTION_WORDS = frozenset(_CHINESE_QUESTIONS.split())
STOP_WORDS = frozenset((_ENGLISH + _CHINESE).split()) | QUESTION_WORDS
