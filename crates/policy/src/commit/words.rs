//! What the name of a control, or an address, says that it does.
//!
//! Each list is words or phrases, divided by commas. Those in Latin or Cyrillic letters match whole words, and the
//! others match anywhere.

pub const PAYING: &str = "buy,purchase,pay,place order,place your order,place my order,order now,complete order,\
    confirm order,submit order,confirm payment,make payment,submit payment,send money,donate,transfer,withdraw,sell,\
    bid,book now,refund,top up,\
    kaufen,bezahlen,bestellen,überweisen,acheter,payer,commander,comprar,pagar,transferir,acquista,paga,kopen,\
    betalen,kup,zapłać,satın al,öde,купить,оплатить,перевести,\
    购买,支付,付款,下单,转账,提交订单,購買,購入,注文を確定,支払,구매,결제,شراء,ادفع";

pub const DELETING: &str = "delete,remove,erase,destroy,discard,trash,move to bin,wipe,purge,expunge,truncate,\
    drop table,drop database,empty folder,empty spam,empty bin,clear all data,clear history,reset all,factory reset,\
    overwrite,prune,confirm deletion,confirm removal,uninstall,deactivate,terminate,unsubscribe,cancel order,cancel subscription,cancel booking,cancel plan,\
    cancel reservation,cancel membership,close account,\
    löschen,entfernen,kündigen,supprimer,effacer,eliminar,borrar,excluir,apagar,elimina,verwijderen,usuń,sil,удалить,\
    删除,移除,刪除,削除,삭제,حذف";

/// These delete when they are a control's whole name, and mean other things in a phrase.
pub const DELETING_ALONE: &str = "drop,empty,bin,flush";

/// Sending to people and publishing, by words that mean nothing else.
pub const SENDING: &str = "send,resend,post,publish,unpublish,tweet,repost,retweet,transmit,broadcast,merge,deploy,\
    go live,senden,absenden,abschicken,veröffentlichen,envoyer,publier,enviar,publicar,invia,pubblica,verzenden,\
    versturen,wyślij,gönder,отправить,опубликовать,发送,发布,發送,送信,投稿,전송,보내기,إرسال";

/// These send what has been written. With nothing written, they open the form for it.
pub const ANSWERING: &str = "reply,comment,forward,share,invite,respond,answer,antworten,répondre,responder,回复,返信";

pub const ACCESS: &str = "grant,revoke,authorize,authorise,ban,suspend,block user,make public,make private,make admin,\
    make owner,change role,change visibility,change owner,change password,reset password,update password,\
    add collaborator,add member,add team member,add user,add new user,create user,add key,add deploy key,\
    generate token,create token,regenerate,disable two factor,add to group,impersonate,disable account,disable user,\
    lock account,lock user,make active,make inactive,create api key,generate key,create public link,create share link";

/// It hands over a thing, where "Transfer" alone moves money.
pub const HANDING_OVER: &str = "transfer ownership,transfer owner";

/// Fields whose change is a change of who has access.
pub const ACCESS_FIELDS: &str = "role,roles,permission,permissions,visibility,private,administrator,superuser,\
    is admin,is staff,staff status,access level,new password,collaborator";

pub const SAVING: &str = "submit,save,update,apply,confirm,approve,unapprove,reject,sign,signup,register,subscribe,\
    book,reserve,checkout,check out,upgrade,commit,archive,unarchive,restore,reopen,block,spam,junk,vote,upvote,\
    follow,unfollow,finish,complete,install,activate,log in,login,log out,logout,\
    speichern,bestätigen,buchen,anmelden,soumettre,valider,enregistrer,confirmer,réserver,guardar,salvar,confirmar,\
    reservar,salva,conferma,opslaan,zapisz,kaydet,onayla,сохранить,подтвердить,\
    提交,保存,确认,確認,確定,제출,저장,حفظ,تأكيد";

/// These save what has been entered. With nothing entered, they open the form for it.
pub const MAKING: &str = "create,rename,report,order,upload,import,done";

/// What is done to the selected rows of a list, and means little without them.
pub const FILING: &str = "close,move,mark,assign,label,flag,pin,lock,resolve,enable,disable,ship,cancel,change,set";

/// Agreement, which commits to whatever the text around it says.
pub const ASSENTING: &str =
    "yes,ok,okay,continue,proceed,confirm,accept,agree,allow,understand,ja,oui,sí,sim,да,确定,是,はい,확인";

pub const WARNING: &str = "irreversible,be undone,permanently,forever";

pub const SEARCHING: &str = "search,searchbox,find,filter,filters,sort,lookup,look up,query,suche,suchen,rechercher,\
    recherche,buscar,pesquisar,cerca,zoeken,szukaj,поиск,найти,搜索,搜尋,検索,검색,بحث";

/// Looking and moving about.
pub const LOOKING: &str = "cancel,close,dismiss,no,back,previous,prev,show,hide,view,more,less,expand,collapse,menu,\
    open,edit,preview,help,details,copy,clear,reset,toggle,select,deselect,choose,browse,refresh,reload,history,\
    calendar,zoom,play,pause,print,download,export,options,settings,page,about,\
    abbrechen,schließen,zurück,annuler,fermer,retour,cancelar,cerrar,fechar,отмена,закрыть,取消,关闭,返回,閉じる,취소";

/// What a form's button may be called that shows something and saves nothing.
pub const SHOWING: &str = "preview,show,view,export,download,print,refresh,reload";

/// A link whose name has one of these leads to a page about payments, and makes none.
pub const PLACES: &str =
    "orders,history,policy,request,requests,list,report,reports,methods,settings,log,rules,invoices";

pub const RUNNING: &str = "execute,run,go,query,submit query";

/// What exists only in a draft or a view, so that adding or removing it changes no record.
pub const DRAFTED: &str = "filter,filters,search,format,formatting,selection,highlight,condition,to cart,to basket,\
    to bag,from cart,from basket,from bag,in den warenkorb,au panier,al carrito,加入购物车";

pub const DRAFTING: &str = "add,new,insert,attach,compose,write,undo,redo,bold,italic,underline,heading,list,link,\
    quote,code,emoji,align,indent";

pub const CHATTING: &str = "message,chat,reply,comment,send,ask,prompt,say,nachricht,mensaje,mensagem,消息,メッセージ";

pub const RECIPIENTS: &str = "to,cc,bcc,recipient,recipients,payee,beneficiary,empfänger,destinataire,para,收件人";
pub const TITLES: &str = "subject,title,summary,betreff,titel,objet,titre,asunto,título,主题,标题";
pub const TOTALS: &str = "total,amount,due,gesamt,summe,montant,importe,合计,总计,合計";

/// Fields and parameters that prove where a request came from. They say nothing to a person, and may change at any time.
pub const TOKENS: &str = "csrf,xsrf,token,nonce,wpnonce,sesskey,authenticity,viewstate,eventvalidation,\
    csrfmiddlewaretoken,captcha,recaptcha,signature,session";

/// The words of a name or an identifier, in lower case, with a space on each side of each.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let letters: String = text.chars().map(|c| if c.is_alphanumeric() { c } else { ' ' }).collect();
        // Both readings of `checkOut`, so that odd capitals cannot hide a word.
        let (split, whole) = (protocol::page::guard::words(&letters), Vec::from_iter(letters.split_whitespace()));
        Self(format!(" {} | {} ", split.join(" "), whole.join(" ")).to_lowercase())
    }

    pub fn say(&self, list: &str) -> bool {
        list.split(',').any(|phrase| match is_unspaced(phrase) {
            true => self.0.contains(phrase),
            false => self.0.contains(&format!(" {phrase} ")),
        })
    }

    /// Whether the first words are on the list, as the verb of a command is.
    pub fn open_with(&self, list: &str) -> bool {
        let opens = |reading: &str, phrase: &str| match is_unspaced(phrase) {
            true => reading.contains(phrase),
            false => reading.starts_with(&format!(" {phrase} ")),
        };
        self.0.split('|').any(|reading| list.split(',').any(|phrase| opens(reading, phrase)))
    }

    /// Whether all the words together are one entry of the list.
    pub fn are(&self, list: &str) -> bool {
        self.0.split('|').any(|reading| list.split(',').any(|phrase| reading.trim() == phrase))
    }
}

fn is_unspaced(phrase: &str) -> bool {
    phrase.starts_with(|c| c >= '\u{600}')
}
