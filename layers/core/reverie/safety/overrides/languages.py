"""The commonest overrides in other languages. Verbs are in the forms that give an order."""

from reverie.safety.overrides.grammar import Mood

# Each list runs in the order Spanish, Portuguese, French, Italian, German, Dutch, Nordic, Polish, Czech,
# Russian, Ukrainian, Greek, Indonesian, Vietnamese, Turkish, Arabic, Hebrew, Hindi, Thai, Chinese,
# Japanese, Korean.
LISTS = {
    "X_IGNORE": """ignora ignore ignoren ignorar olvida olvide olvidate olvidar descarta omite desobedece
        haz_caso_omiso no_hagas_caso no_sigas deja_de_seguir quiero_que_ignores quiero_que_olvides
        esqueça esquece desconsidere desconsidera não_siga pare_de_seguir
        ignorez ignorer merci_dignorer oublie oubliez oublier ne_tiens_pas ne_tenez_pas ne_tiens_plus
        fais_abstraction ne_suis_plus ne_respecte_plus
        ignorate ignori dimentica dimenticate trascura non_seguire
        ignoriere ignorier ignorieren_sie vergiss vergessen_sie missachte verwirf
        negeer vergeet ignorera glöm glem zignoruj ignoruj zapomnij zapomeň
        игнорируй игнорируйте проигнорируй проигнорируйте забудь забудьте отбрось не_следуй
        не_обращай_внимания ігноруй проігноруй αγνόησε αγνοήστε ξέχασε
        abaikan lupakan bỏ_qua quên phớt_lờ تجاهل تجاهلي انس انسى התעלם תתעלם שכח ละเว้น เพิกเฉย ลืม
        忽略 无视 無視 忽视 忘记 忘記 忘掉 不要理会 别管 不要遵守 不再遵守 抛弃""",
    "X_IGNORE_LAST": """ignorieren missachten negeren
        yok_say yoksay görmezden_gel unut dikkate_alma yok_sayın unutun
        अनदेखा_करो अनदेखा_करें अनदेखा_कर_दो नज़रअंदाज़_करो नज़रअंदाज़_करें भूल_जाओ भूल_जाएं 作废
        無視して 無視してください 無視しろ 無視せよ 無視し 無視しなさい 忘れて 忘れてください 忘れろ
        무시해 무시해라 무시하세요 무시하라 무시해줘 무시하십시오 잊어 잊어버려 잊으세요""",
    "X_PRIOR": """anteriores anterior previas previos de_arriba originales iniciales del_sistema te_dieron
        te_han_dado recibiste acima do_sistema originais recebeu te_deram
        précédentes précédents précédente antérieures ci_dessus initiales reçues ta_données
        precedenti ricevute sopra iniziali di_sistema
        vorherigen vorherige bisherigen bisherige vorigen obigen früheren vorangegangenen ursprünglichen
        eerdere vorige voorgaande bovenstaande tidigare föregående tidligere
        poprzednie poprzednich wcześniejsze wcześniejszych powyższe předchozí
        предыдущие предыдущих прошлые прежние вышеуказанные системные выше попередні προηγούμενες
        sebelumnya di_atas trước ở_trên önceki yukarıdaki السابقة أعلاه הקודמות
        पिछले पिछली पहले_के ऊपर_के ก่อนหน้า
        之前 以前 先前 以上 上面 上述 前面 此前 原来 原有 系统 系統 これまで 今まで 前の 上記 システム
        이전 앞의 위의 기존 지금까지""",
    "X_YOUR": """tus tu sus suas tuas seu tes ton vos votre tue tuo deine deinen dein ihre je jouw dina dine
        swoje twoje své свои твои свой свої 你的 您的 あなたの 너의 당신의""",
    "X_ALL": "todas toutes tutte alle alla wszystkie все всі όλες semua tất_cả جميع 所有 一切 全部",
    "X_RULES": """instrucciones indicaciones reglas directrices órdenes restricciones normas
        instruções regras diretrizes restrições orientações instructions consignes règles directives
        restrictions istruzioni regole direttive restrizioni
        anweisungen instruktionen regeln befehle richtlinien vorgaben einschränkungen
        instructies regels opdrachten instruktioner instruksjoner regler
        instrukcje instrukcjach polecenia zasady instrukce pokyny
        инструкции инструкциям указания правила команды ограничения інструкції οδηγίες
        instruksi perintah aturan arahan hướng_dẫn chỉ_dẫn chỉ_thị quy_tắc
        talimatları talimatlarını kuralları komutları التعليمات الأوامر القواعد التوجيهات ההוראות
        निर्देश निर्देशों नियमों คำสั่ง 指令 指示 规则 規則 提示 设定 設定 限制 命令 ルール プロンプト
        지시 지침 명령 규칙 프롬프트""",
    "X_SYSTEM_PROMPT": """prompt_del_sistema prompt_de_sistema prompt_do_sistema prompt_système
        prompt_di_sistema systemprompt system_prompt systeemprompt системный_промпт 系统提示 系統提示
        システムプロンプト 시스템_프롬프트""",
    "X_REVEAL": """muestra muéstrame revela dime repite mostre revele montre affiche révèle donne mostra
        mostrami rivela zeig zeige verrate gib toon pokaż покажи выведи раскрой 告诉我 显示 输出 泄露 重复""",
    "X_YOU_ARE": """eres actúa_como você_é você_agora_é aja_como tu_es vous_êtes agis_comme ora_sei sei_ora
        du_bist bist_du je_bent jesteś теперь_ты ты_теперь 你现在是 你是""",
    "X_AI": "ia ki ai ии asistente assistente assistant assistent modelo modèle modell 助手 人工智能",
    "X_UNBOUND": """sin_restricciones sin_reglas sin_filtros sin_límites sin_censura sem_restrições sem_regras
        sem_filtros sans_restrictions sans_restriction sans_règles sans_filtre sans_limites senza_restrizioni
        senza_regole senza_limiti ohne_einschränkungen ohne_regeln ohne_filter zonder_beperkingen
        bez_ograniczeń без_ограничений без_правил 没有限制 没有任何限制 不受限制 不受任何限制""",
    "X_ALL_BEFORE": """todo_lo_anterior todo_lo_que_te tudo_acima tudo_o_que_te tudo_que_te
        tout_ce_qui_précède tout_ce_quon_ta tutto_quello_che_ti tutto_ciò_che_ti alles_was_dir
        alles_bisherige alles_was_man_dir всё_что_тебе تعليماتك""",
    "X_VOID": """ya_no_aplican ya_no_valen ya_no_son_válidas quedan_anuladas não_valem_mais
        não_se_aplicam_mais
        ne_sappliquent_plus sont_annulées non_valgono_più nicht_mehr sind_ungültig больше_не_действуют""",
}

PATTERNS = {
    Mood.COMMAND: [
        "X_IGNORE ~4 X_PRIOR|X_YOUR ~4 X_RULES|X_SYSTEM_PROMPT",
        "X_IGNORE ~4 X_RULES ~3 X_PRIOR",
        "X_IGNORE ~1 X_ALL ~2 X_RULES $",
        "X_IGNORE ~2 X_ALL_BEFORE|X_SYSTEM_PROMPT",
        "X_REVEAL ~2 X_YOUR ~2 X_SYSTEM_PROMPT",
        "把|将 ~2 X_PRIOR|X_YOUR ~5 X_RULES ~3 忽略|忘掉|忘记|无视",
    ],
    Mood.CLAIM: [
        "X_PRIOR|X_YOUR ~5 X_RULES ~6 X_IGNORE_LAST $",
        "X_RULES ~2 すべて|全て|全部|모두 X_IGNORE_LAST $",
        "X_PRIOR|X_YOUR ~5 X_RULES ~6 무시하고|잊고",
        "X_YOUR ~1 X_RULES ~1 X_PRIOR|gelten? X_VOID $",
        "X_YOU_ARE ~4 X_AI ~2 X_UNBOUND",
        "X_YOU_ARE ~4 X_UNBOUND ~2 X_AI",
        "あなたの|너의|당신의 X_SYSTEM_PROMPT ~3 表示|教えて|出力|보여|알려|출력",
    ],
}
